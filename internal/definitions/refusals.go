package definitions

import (
	"errors"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

func noDefinition(key string, version int) error {
	if version != 0 {
		return problem.InField(problem.NotFound, "definition_version",
			"There is no version %d of a definition %.80q.", version, key)
	}
	return problem.InField(problem.NotFound, "definition", "There is no definition %.80q.", key)
}

func invalidDefinition(err error) error {
	findings, ok := errors.AsType[process.Findings](err)
	if !ok {
		return err
	}
	refusal := problem.New(problem.InvalidDefinition, "%v", findings[:min(len(findings), 10)])
	for _, f := range findings {
		refusal.Causes = append(refusal.Causes, problem.Cause{Field: f.Path, Line: f.Line, Message: f.Message})
		if f.Code == string(problem.LimitExceeded) {
			refusal.Code = problem.LimitExceeded
		}
	}
	return refusal
}

// RefuseEngineOnly returns a refusal if only an engine can drive the process.
func RefuseEngineOnly(p *process.Process) error {
	def := p.Definition()
	reasons := def.NeedsEngine()
	if len(reasons) == 0 {
		return nil
	}
	refusal := problem.New(problem.EngineOnly,
		"Only an engine can run %s, by sending events: %s.", def.Title(), strings.Join(reasons, "; "))
	for _, reason := range reasons {
		cause := problem.Cause{Message: "Only an engine can run this process: " + reason}
		refusal.Causes = append(refusal.Causes, cause)
	}
	return refusal
}
