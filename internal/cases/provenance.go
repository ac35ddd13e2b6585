package cases

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// The ways in which a field gets its value.
const (
	ByStart      = "start"
	ByExecution  = "execution"
	ByCorrection = "correction"
	ByOutside    = "outside"
	ByFormula    = "formula"
)

// Provenance says who wrote a field's present value, and from what.
type Provenance struct {
	Field     string           `json:"field"`
	Value     versioning.Value `json:"value"`
	How       string           `json:"how" enum:"start,execution,correction,outside,formula"`
	Author    string           `json:"author,omitempty"`
	Time      *time.Time       `json:"time,omitempty"`
	Execution *int             `json:"execution" doc:"The execution that wrote it, or whose value was corrected."`
	Activity  string           `json:"activity,omitempty"`
	Plan      *int             `json:"plan" doc:"The plan that corrected it, or that gave it to a skipped execution."`
	From      []FieldRead      `json:"from" doc:"What its writer read, or its formula names."`
}

// FieldRead is a field as the writer of another found it.
type FieldRead struct {
	Field     string           `json:"field"`
	Value     versioning.Value `json:"value"`
	Execution *int             `json:"execution" doc:"The execution that had written it, if one had."`
}

// Provenance lists the fields that have a value or were cleared, by key.
func (s *Service) Provenance(ctx context.Context, actor accounts.Actor, id string) (lists.Page[Provenance], error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (lists.Page[Provenance], error) {
		document := c.Run.Document()
		page := lists.Page[Provenance]{Items: []Provenance{}}
		keys := slices.Concat(document.Keys(), c.Versions.History.Fields())
		slices.Sort(keys)
		for _, key := range slices.Compact(keys) {
			p := provenanceOf(c, document, key)
			if p.How != ByStart || !p.Value.IsNull() {
				page.Items = append(page.Items, p)
			}
		}
		return page, nil
	})
}

func provenanceOf(c *casefile.Case, document versioning.Values, key string) Provenance {
	p := Provenance{Field: key, Value: document[key], From: []FieldRead{}}
	if field, _ := c.Process.Schema().Field(key); field.IsDerived() {
		p.How = ByFormula
		p.From = fieldsRead(c.Process.Schema().Inputs(key), document, c.Run.LastWriter)
		return p
	}
	writer := c.Run.LastWriter(key)
	if writer.Kind == recovery.Execution {
		p.Execution = new(writer.Number)
		p.Activity = writer.Node()
	}
	if plan := planThatGave(c, writer, key); plan != nil {
		p.How = ByCorrection
		p.Author = plan.ProposedBy
		p.Time = new(plan.DecidedAt)
		p.Plan = new(plan.Number)
		return p
	}
	p.From = fieldsRead(writer.Inputs.Keys(), writer.Inputs, writer.Source)
	switch writer.Kind {
	case recovery.Execution:
		e := c.ExecutionOf(writer)
		p.How = ByExecution
		p.Author = e.Assignee
		p.Time = new(e.EndedAt)
	case recovery.Origin:
		p.How = ByStart
		p.Time = new(c.StartedAt)
		if len(c.Versions.All) > 0 {
			p.Author = c.Versions.All[0].Author
		}
	default:
		stamp := c.Versions.WriteStamps[writer.ID]
		p.How = ByOutside
		p.Author = cmp.Or(stamp.OnBehalfOf, stamp.Actor)
		p.Time = new(stamp.OccurredAt)
	}
	return p
}

func fieldsRead(keys []string, values versioning.Values, writer func(string) *enact.Step) []FieldRead {
	return shape.Map(keys, func(key string) FieldRead {
		read := FieldRead{Field: key, Value: values[key]}
		if s := writer(key); s != nil && s.Kind == recovery.Execution {
			read.Execution = new(s.Number)
		}
		return read
	})
}

// planThatGave returns the plan that last corrected a step's field, or that skipped the step with it.
func planThatGave(c *casefile.Case, writer *enact.Step, key string) *casefile.Plan {
	for _, plan := range slices.Backward(c.Plans.All) {
		if _, gives := plan.Fields[key]; !gives || plan.Status != casefile.Applied {
			continue
		}
		step, corrects := plan.Writers[key]
		skipsIt := plan.Remedy.Commits() && c.Incidents.All[plan.Incident-1].Step == writer
		if (corrects && step == writer.ID) || skipsIt {
			return plan
		}
	}
	return nil
}
