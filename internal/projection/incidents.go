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
	change.Incidents = incidentRows(d.c, d.incidents)
}

func (incidentTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Incident) []string {
		for i, row := range stored { // a migration may have marked it for a plan that was stale
			in, err := c.Incidents.Get(row.Number)
			if err == nil && row.AwaitsApproval && in.IsOpen() && planStandingOf(in).isUndecided {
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
		row.Kept = len(plan.Keep)
		row.Redone = len(plan.Redo)
	}
	if in.Step != nil && in.Step.Kind == recovery.Execution {
		row.Execution = in.Step.Number
		row.Activity = in.Step.Node()
		row.Assignee = in.Assignee
	} else if in.Blamed != nil {
		row.Execution = in.Blamed.Number
		row.Activity = in.Blamed.Node()
	}
	return row
}

// planStanding is as much of an incident's plans as its row depends on.
type planStanding struct{ isUndecided, awaitsApproval bool }

func planStandingOf(in *casefile.Incident) planStanding {
	return planStanding{slices.ContainsFunc(in.Plans, (*casefile.Plan).IsUndecided), in.AwaitsApproval()}
}

func planStandings(incidents []*casefile.Incident) (standings []planStanding) {
	for _, in := range incidents {
		standings = append(standings, planStandingOf(in))
	}
	return standings
}
