package projection

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const listedReasonRunes = 500

// incidentTable is the list of incidents. The store counts the inbox's groups from the rows that it is given.
type incidentTable struct{}

func (incidentTable) name() string { return "incidents" }

func (incidentTable) update(change *store.Change, d diff) {
	change.Incidents = incidentRows(d.c, d.incidentsToList())
}

func (incidentTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Incident) []string {
		for i, row := range stored { // a migration may have marked it for a plan that was stale
			in, err := c.Incidents.Get(row.Number)
			if err == nil && row.AwaitsApproval && in.IsOpen() && slices.ContainsFunc(in.Plans, (*casefile.Plan).IsUndecided) {
				stored[i].AwaitsApproval = in.AwaitsApproval()
			}
		}
		return compare(stored, incidentRows(c, c.Incidents.All), func(in store.Incident) any { return in.Number })
	})
}

// erase writes every row anew, since the case no longer has the reasons.
func (incidentTable) erase(change *store.Change, c *casefile.Case, _ string) {
	change.Incidents = incidentRows(c, c.Incidents.All)
}

func incidentRows(c *casefile.Case, incidents []*casefile.Incident) (rows []store.Incident) {
	for _, in := range incidents {
		rows = append(rows, IncidentRow(c, in))
	}
	return rows
}

// IncidentRow returns an incident's row in the list of incidents.
func IncidentRow(c *casefile.Case, in *casefile.Incident) store.Incident {
	reason := []rune(store.Storable(in.Reason))
	row := store.Incident{
		Ref: Ref(c), Number: in.Number, Status: store.IncidentOpen, Code: in.Code, ByServer: in.ByServer,
		Reason: string(reason[:min(len(reason), listedReasonRunes)]), OpenedAt: store.At(in.OpenedAt),
		AwaitsApproval: in.AwaitsApproval(),
	}
	if !in.IsOpen() {
		row.Status = store.IncidentResolved
		row.ResolvedAt = store.At(in.ResolvedAt)
	}
	if plan := in.ResolvedBy; plan != nil && plan.Incident == in.Number {
		t := tallyOf(plan)
		row.Kept = len(plan.Keep) + len(plan.IfChanged) - t.undoneLate
		row.Redone = len(plan.Redo) + t.undoneLate
		row.SavedExecutions = t.saved.Executions
		row.SavedCompensations = t.saved.Compensations
	}
	if in.Step != nil && in.Step.Kind == recovery.Execution {
		row.Execution = in.Step.Number
		row.Activity = in.Step.Node()
		row.Item = in.Step.Item()
		row.Assignee = in.Assignee
	} else if in.Blamed != nil {
		row.Execution = in.Blamed.Number
		row.Activity = in.Blamed.Node()
		row.Item = in.Blamed.Item()
	}
	return row
}

// tally is as much of an applied plan's course as its incident's row depends on.
type tally struct {
	plan       *casefile.Plan
	saved      recovery.Saving
	undoneLate int
}

func tallyOf(plan *casefile.Plan) tally {
	return tally{plan, plan.Course.Saved, len(plan.Course.LateRedos)}
}

// openTallies are those that may yet change, which none does unless a step is set aside.
func openTallies(c *casefile.Case) (tallies []tally) {
	if c.Run.Aside().IsEmpty() {
		return nil
	}
	for _, plan := range c.Plans.All {
		if plan.Course != nil && !plan.Course.HasFinished() {
			tallies = append(tallies, tallyOf(plan))
		}
	}
	return tallies
}

// incidentsToList are those whose rows the command has changed. The ones with a tally were resolved before it.
func (d diff) incidentsToList() []*casefile.Incident {
	if d.hasMoved { // their activities and their words may be others
		return d.c.Incidents.All
	}
	incidents := slices.Clip(d.incidents)
	for _, was := range d.was.tallies {
		if tallyOf(was.plan) != was {
			incidents = append(incidents, d.c.Incidents.All[was.plan.Incident-1])
		}
	}
	return incidents
}
