package casefile

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// List records which rows an activity is done for, and undoes the work on those that are gone.
func (k *Kept) List(listing enact.Listing) {
	listed := &rowsListed{Listing: listing}
	k.c.Emit(listed, Payload{})
	if len(listed.gone) > 0 {
		k.UndoSetAside(listed.gone, "Its row is gone, or is now left out.")
	}
}

// askAboutRows halts the case before any of an activity's rows starts, if it is unsure of some.
func (c *Case) askAboutRows(activity string, unsure []string) {
	if len(unsure) == 0 {
		return
	}
	which := "row " + unsure[0]
	if len(unsure) > 1 {
		which += fmt.Sprintf(" and %d more", len(unsure)-1)
	}
	n, schema := c.Process.Node(activity), c.Process.Schema()
	c.Raise(Finding{
		Code:     UnsureRows,
		Suspects: schema.Bind(schema.InOwnRow(n.Rows.Condition, n.Rows.Table.Key), unsure[0]),
		Reason:   fmt.Sprintf("The condition of “%s” costs too much to work out for %s. Dismissing this counts it as true.", n.Title, which),
	})
}

// rowsListed records the rows for which control has come to an activity. Under an engine it
// has none, and says that all the instances have started.
type rowsListed struct {
	enact.Listing

	gone []*enact.Step // set by Apply
}

func (*rowsListed) Type() string { return "rows.listed" }

func (f *rowsListed) Apply(c *Case, _ Event) (err error) {
	f.gone, err = c.Run.Items().List(f.Listing)
	return err
}

// Judge passes an instance that is set aside if it stands, and else undoes it. No token comes to one, so its engine must.
func (k *Kept) Judge(e *Execution) {
	if objection := k.c.Run.Aside().Judge(e.Step); objection != nil {
		k.uphold(objection)
		return
	}
	k.c.Emit(&StepsPassed{Steps: []int{e.ID}}, Payload{})
}

// Withdraw undoes a committed execution that a plan has kept, since its engine now asks for other work in its place.
func (k *Kept) Withdraw(e *Execution, reason string, changes []versioning.Change) {
	if !e.IsSetAside() {
		k.c.Emit(&executionDoubted{e.About()}, Payload{})
	}
	if k.c.Log.err == nil {
		k.undo(undoing{steps: []*enact.Step{e.Step}, reason: reason, changes: changes})
	}
}

// executionDoubted sets a kept execution aside, to be undone in the same command.
type executionDoubted struct{ About }

func (*executionDoubted) Type() string { return "activity.doubted" }

func (f *executionDoubted) Apply(c *Case, e Event) error {
	x, err := c.Execution(f.Execution)
	if err != nil {
		return err
	}
	if x.State != recovery.Committed || c.Plans.LastApplied == nil {
		return fmt.Errorf("no plan has kept execution %d", x.Number)
	}
	x.judgement = &Judgement{Verdict: Unjudged, plan: c.Plans.LastApplied, isOutsidePlan: true}
	c.Run.Aside().Add(x.Step)
	c.Versions.addIfPassingChanged(c.Run, e, Version{Plan: c.Plans.LastApplied.Number}, []*enact.Step{x.Step})
	return nil
}
