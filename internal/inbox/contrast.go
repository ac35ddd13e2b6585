package inbox

import (
	"context"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/contrast"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// ContrastRequest names one group of open incidents.
type ContrastRequest struct {
	Definition string `query:"definition" doc:"Required."`
	Activity   string `query:"activity" doc:"Required."`
	Code       string `query:"code" doc:"Compared as it is. Left out, it names the group that has no code."`
}

// Contrast is what sets a group's failed executions apart from those that committed in the same period.
type Contrast struct {
	Items     []ContrastItem `json:"items" doc:"At most five, the clearest first."`
	Failed    int            `json:"failed" doc:"The cases with such a failure that were compared."`
	Committed int            `json:"committed" doc:"The other cases that were compared. None is looked for with fewer than three failures."`
	Sampled   bool           `json:"sampled" doc:"There were too many to look at all, so the counts are those of a sample."`
	From      *time.Time     `json:"from" doc:"When the first of the compared executions failed."`
	Through   *time.Time     `json:"through" doc:"When the last did."`
}

// ContrastItem holds of the failed executions more often than chance explains.
type ContrastItem struct {
	Kind  contrast.Kind `json:"kind" enum:"value,empty,present,range,author,version"`
	Field *string       `json:"field" doc:"An input, or the column of the execution's own row. Null for a version."`
	Part  []string      `json:"part,omitempty" doc:"The way to a member of a json field."`
	Where *string       `json:"where" doc:"The same as an expression over a case's fields. Null for an author, a version, or a field that no expression can name."`

	Value             versioning.Value `json:"value,omitzero" required:"false"`
	Min               versioning.Value `json:"min,omitzero" required:"false" doc:"The lowest value in the range, unless that is open below."`
	Max               versioning.Value `json:"max,omitzero" required:"false" doc:"The highest, unless it is open above."`
	Author            string           `json:"author,omitempty" doc:"Who wrote the field."`
	DefinitionVersion int              `json:"definition_version,omitempty"`

	Failed      int `json:"failed" doc:"The failed cases of which it holds."`
	FailedOf    int `json:"failed_of" doc:"Those of which it is known whether it does."`
	Committed   int `json:"committed"`
	CommittedOf int `json:"committed_of"`
}

// Contrasts compares failed executions with committed ones. Unlike the rest of
// the inbox, it folds many cases, within the bounds of a [sample]. It is safe for concurrent use.
type Contrasts struct {
	store   *store.Store
	catalog *definitions.Catalog
	log     *caselog.Log
}

// NewContrasts returns those of the store's cases.
func NewContrasts(s *store.Store, catalog *definitions.Catalog, log *caselog.Log) *Contrasts {
	return &Contrasts{store: s, catalog: catalog, log: log}
}

// Of finds what the failures of a group have in common.
func (s *Contrasts) Of(ctx context.Context, actor accounts.Actor, r ContrastRequest) (none Contrast, err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return none, err
	}
	if err := r.check(); err != nil {
		return none, err
	}
	latest, _, err := s.catalog.Process(ctx, r.Definition, 0)
	if err != nil {
		return none, err
	}
	drawn := &sample{store: s.store, log: s.log, group: groupKey{r.Definition, r.Activity, r.Code}}
	if err := drawn.draw(ctx); err != nil {
		return none, err
	}
	if drawn.cases.Failed == 0 && latest.Activity(r.Activity) == nil { // with failures, an older version has it
		return none, problem.InField(problem.InvalidRequest, "activity",
			"%s has no activity %.80q.", latest.Definition().Title(), r.Activity)
	}
	answer := Contrast{
		Items: shape.Map(contrast.Find(drawn.executions), func(d contrast.Difference) ContrastItem {
			return showContrastItem(d, latest)
		}),
		Failed: drawn.cases.Failed, Committed: drawn.cases.Committed, Sampled: drawn.isPartial,
	}
	if times := drawn.failedAt; len(times) > 0 {
		answer.From, answer.Through = &times[0], &times[len(times)-1]
	}
	return answer, nil
}

func (r ContrastRequest) check() error {
	switch {
	case r.Definition == "":
		return problem.InField(problem.InvalidRequest, "definition", "Give the definition of the group of incidents.")
	case r.Activity == "":
		return problem.InField(problem.InvalidRequest, "activity", "Give the activity of the group of incidents.")
	default:
		return nil
	}
}

func showContrastItem(d contrast.Difference, latest *process.Process) ContrastItem {
	item := ContrastItem{
		Kind: d.Kind, Field: shape.Optional(d.Field), Part: d.Part, Where: shape.Optional(d.Where(latest)),
		Min: d.Min, Max: d.Max,
		Failed: d.Among.Failed, FailedOf: d.Of.Failed, Committed: d.Among.Committed, CommittedOf: d.Of.Committed,
	}
	switch d.Kind {
	case contrast.Author:
		item.Author = d.Value.String()
	case contrast.Version:
		item.DefinitionVersion, _ = strconv.Atoi(d.Value.String()) // it was written from an int
	default:
		item.Value = d.Value
	}
	return item
}
