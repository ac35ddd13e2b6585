package document

import (
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// AddNamedValues adds the lines of a control, each like "rate = 1.08", to the input of a form's other controls.
func AddNamedValues(input casefile.Input, f kit.Form, control string) error {
	for line := range strings.Lines(f.Get(control)) {
		line = strings.TrimSpace(line)
		name, typed, _ := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		switch {
		case line == "":
			continue
		case name == "" || strings.TrimSpace(typed) == "":
			return problem.InField(problem.InvalidValue, control, "“%.80s” is not a name, an equals sign and a value.", line)
		case input[name] != nil:
			return problem.InField(problem.InvalidValue, control, "“%.80s” is given twice.", name)
		}
		var err error
		if input[name], err = typedJSON(versioning.JSON, typed); err != nil {
			return err
		}
	}
	return nil
}
