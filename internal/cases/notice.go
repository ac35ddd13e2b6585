package cases

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// CompensationRequest asks for an execution's effect to be undone.
type CompensationRequest struct {
	Ref
	Execution       int               `json:"execution"`
	EngineExecution *string           `json:"engine_execution"`
	Activity        string            `json:"activity"`
	EffectKey       string            `json:"effect_key"`
	Inputs          versioning.Values `json:"inputs"`
	Outputs         versioning.Values `json:"outputs"`
	Attempt         int               `json:"attempt"`
}

// Resumption tells an engine how to go on after a plan.
type Resumption struct {
	Ref
	Plan      int                `json:"plan"`
	RestartAt []string           `json:"restart_at" doc:"The activities at which control rests."`
	Redo      []casefile.PlanRow `json:"redo"`
	Keep      []casefile.PlanRow `json:"keep"`
	Set       versioning.Values  `json:"set" doc:"The variables as of that place."`
	Unset     []string           `json:"unset" doc:"The variables that have no value there."`
	Start     versioning.Values  `json:"start" doc:"The start values as corrected, for a restart from the beginning."`
	Fields    versioning.Values  `json:"fields" doc:"The whole document, with all the work that is kept."`
}

func showResumption(c *casefile.Case) Resumption {
	r := c.Resumption()
	return Resumption{showRef(refRow(c)), r.Plan, list(r.RestartAt), list(r.Redo), list(r.Keep), r.Set, list(r.Unset), r.Start, c.Run.Document()}
}

// request is one asking for a compensation. The zero request is none.
type request struct{ execution, attempt int }

func dueRequest(c *casefile.Case) request {
	if len(c.Queue) == 0 {
		return request{}
	}
	return request{c.Queue[0].Number, c.Queue[0].Compensation.Attempt}
}

// reader is whom a webhook's resources are shown to. Only an admin can set one up.
var reader = accounts.Actor{Role: accounts.Viewer}

// notices returns what webhooks are told about a command. Each resource is as
// the command left it, and is made only if a webhook wants it.
func notices(c *casefile.Case, events []casefile.Event, before listing, now store.Time) (all []store.Notice) {
	add := func(typ string, data func() any) {
		all = append(all, store.Notice{Type: typ, Ref: refRow(c), Time: now, Data: data})
	}
	for _, e := range events {
		switch typ, i := e.Fact.Type(), e.Subject()-1; typ {
		case "activity.committed":
			add(typ, func() any { return showExecution(c, reader, c.Executions[i]) })
		case "incident.opened":
			add(typ, func() any { return showIncident(c, reader, c.Incidents[i], "") })
		case "plan.applied":
			add(typ, func() any { return showPlan(c, c.Plans[i]) })
		case "recovery.ready":
			add(typ, func() any { return showResumption(c) })
		case "case.completed":
			add(typ, func() any { return showCase(c, reader) })
		}
	}
	for _, row := range notificationRows(c, before.rules.notifications) {
		add("notification", func() any { return showNotification(row) })
	}
	if due := dueRequest(c); due != before.due && due.execution != 0 {
		add("compensation.requested", func() any {
			e := showExecution(c, reader, c.Queue[0])
			return CompensationRequest{e.Ref, e.ID, optional(e.EngineExecution), e.Activity, e.EffectKey, e.Inputs, e.Outputs, due.attempt}
		})
	}
	return all
}
