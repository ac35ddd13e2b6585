package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Recovery is the plans that have moved control since the case last ran.
type Recovery struct {
	// Plan is the latest, OldSteps the trace that it was made from, and Reopens says that the case had completed.
	Plan     *Plan
	OldSteps []*enact.Step
	Reopens  bool
	// Redo and Changed add up the executions and the fields of them all.
	Redo    []PlanRow
	Changed []string
	// Ready says that nothing stands in the way any more, and Begun that redo work has started.
	Ready, Begun bool
}

func (c *Case) beginRecovery(plan *Plan, oldSteps []*enact.Step) {
	next := &Recovery{Plan: plan, OldSteps: oldSteps, Reopens: c.Ending.Completed, Redo: plan.Redo}
	for _, change := range plan.Changes {
		next.Changed = append(next.Changed, change.Field)
	}
	if r := c.Recovery; r != nil && !r.Begun {
		next.Redo = slices.Concat(r.Redo, next.Redo)
		next.Changed = slices.Concat(r.Changed, next.Changed)
	}
	c.Recovery = next
	c.Ending = Ending{Cancelled: c.Ending.Cancelled}
}

// MayGoOn reports whether the case is in a recovery that is ready, or has no incident and no compensation to wait for.
func (c *Case) MayGoOn() bool {
	return c.Recovery != nil && (c.Recovery.Ready || (len(c.Incidents.Open) == 0 && len(c.Queue) == 0))
}

// IsReadyToResume reports whether the case waits for nothing but its engine.
func (c *Case) IsReadyToResume() bool { return c.Status() == Resuming && c.Recovery.Ready }

// Resumption is what an engine needs to go on after a plan.
type Resumption struct {
	Plan       int
	RestartAt  []string
	Redo, Keep []PlanRow
	IfChanged  []PlanRow
	// Set is the document as of where control rests, and Unset the fields that
	// have had a value and have none there.
	Set   versioning.Values
	Unset []string
	// Start are the start values, as corrected.
	Start versioning.Values
}

// Resumption describes how to go on after the last recovery that was ready.
func (c *Case) Resumption() Resumption {
	ready := c.LastReady
	r := Resumption{
		Plan: ready.Plan.Number, Redo: ready.Redo, Keep: ready.Plan.Keep, IfChanged: ready.Plan.IfChanged,
		Set: c.Run.Document().AtControl(), Start: versioning.Values{},
	}
	r.Start.Write(c.Run.Origin().Writes())
	if c.Driver == Engine {
		r.RestartAt = c.Run.NextActivities()
		for _, row := range r.Redo { // control may be further on with another item
			if row.Item != "" && !row.Conditional && c.Run.Items().HasComeTo(row.Activity) && !slices.Contains(r.RestartAt, row.Activity) {
				r.RestartAt = append(r.RestartAt, row.Activity)
			}
		}
	} else {
		offers, _ := c.Run.Offers()
		for _, offer := range offers {
			r.RestartAt = append(r.RestartAt, offer.Activity)
		}
	}
	for _, s := range c.Run.Failed() {
		r.RestartAt = append(r.RestartAt, s.Node())
	}
	schema, document := c.Process.Schema(), c.Run.Document()
	unknown := document.DerivedFromDigests()
	for _, field := range schema.WithDerived(schema.Columns(c.Versions.History.Fields())) {
		switch p, isOfTable := schema.Path(field); {
		case !r.Set[field].IsNull(), slices.Contains(unknown, field):
		case !isOfTable:
			r.Unset = append(r.Unset, field)
		case p.IsRowKey():
			r.Unset = append(r.Unset, p.Table.Key)
		}
	}
	r.Set, r.Start = document.Recorded(r.Set), document.Recorded(r.Start)
	return r
}

// recoveryReady says, once, that a plan's compensations are done and nothing else halts the case.
type recoveryReady struct {
	Plan int `json:"plan"`
}

func (*recoveryReady) Type() string { return "recovery.ready" }

func (f *recoveryReady) Apply(c *Case, _ Event) error {
	if c.Recovery == nil {
		return fmt.Errorf("plan %d is not being recovered from", f.Plan)
	}
	c.Recovery.Ready = true
	c.LastReady = c.Recovery
	if c.Driver == Server {
		c.Recovery = nil
	}
	return nil
}
