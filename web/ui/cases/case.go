package cases

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// The timeline and the version graph show this many at a time, so a long case costs no more to draw.
const (
	eventsShown   = 25
	versionsShown = 12
)

type caseRecord struct {
	caseview.Progress
	overview   cases.Overview
	provenance map[string]cases.Provenance
	executions kit.Paged[cases.Execution]
	incidents  kit.Paged[cases.IncidentSummary]
	plans      kit.Paged[cases.Plan]
	// These are newest first.
	events   kit.Paged[history.Event]
	versions kit.Paged[cases.Version]
}

func (h *handler) showCase(c echo.Context) (err error) {
	var r caseRecord
	if r.Progress, err = h.load.Progress(c, kit.Param(c, "case")); err != nil {
		return err
	}
	r.Subject = r.Showing(r.State.Fields)
	var errs [7]error
	var sources lists.Page[cases.Provenance]
	r.overview, errs[0] = h.cases.Overview(c.Request().Context(), kit.Actor(c), r.Case)
	sources, errs[1] = h.cases.Provenance(c.Request().Context(), kit.Actor(c), r.Case)
	r.executions, errs[2] = caseview.CaseList(c, "executions", h.cases.Executions)
	r.incidents, errs[3] = caseview.CaseList(c, "incidents", h.cases.CaseIncidents)
	r.plans, errs[4] = caseview.CaseList(c, "plans", h.cases.Plans)
	r.events, errs[5] = latest(c, "events", r.overview.Events, eventsShown, h.history.Events)
	r.versions, errs[6] = latest(c, "versions", r.State.Version, versionsShown, h.cases.Versions)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	r.provenance = map[string]cases.Provenance{}
	for _, p := range sources.Items {
		r.provenance[p.Field] = p
	}
	return kit.Show(c, casePage(r))
}

// marks show on the diagram how far the case has come.
func (r caseRecord) marks() map[string]diagram.Mark {
	byState := map[recovery.State]diagram.Mark{
		recovery.Committed: diagram.Done,
		recovery.Started:   diagram.Running,
		recovery.Aborted:   diagram.Failed,
	}
	marks := map[string]diagram.Mark{}
	for activity, state := range r.overview.States {
		marks[activity] = byState[state]
		if state == recovery.SetAside {
			marks[activity] = caseview.SetAsideMark(r.overview.AtStake[activity])
		}
	}
	for _, t := range r.Waiting {
		if t.Kind == cases.ConfirmationTask {
			marks[t.Activity] = diagram.Deferred
		}
	}
	for _, activity := range r.State.Ready {
		marks[activity] = diagram.Ready
	}
	return marks
}
