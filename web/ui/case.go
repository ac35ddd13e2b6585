package ui

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
)

// progress is where a case stands, and what it waits for.
type progress struct {
	subject
	state cases.Case
	// waiting are its tasks of every kind.
	waiting []cases.Task
}

func (h *handler) loadProgress(c echo.Context, id string) (p progress, err error) {
	if p.subject, p.state, err = h.loadCase(c, id); err != nil {
		return p, err
	}
	kinds := []cases.TaskKind{cases.CompensationTask, cases.ActivityTask, cases.ChoiceTask}
	if len(p.state.Unconfirmed) > 0 {
		kinds = append(kinds, cases.ConfirmationTask, cases.BarredTask)
	}
	for _, kind := range kinds {
		page, err := h.cases.Tasks(c.Request().Context(), actor(c), cases.TaskFilter{Filter: lists.Filter{Case: id}, Kind: kind})
		if err != nil {
			return p, err
		}
		p.waiting = append(p.waiting, page.Items...)
	}
	return p, nil
}

func (p progress) summary() string {
	if p.state.MissingEvent != 0 {
		return fmt.Sprintf("The engine's event number %d has not arrived. Later ones are held, and no plan can be approved until it does.", p.state.MissingEvent)
	}
	switch p.state.Status {
	case casefile.Halted:
		return "The case is halted. Nothing new starts until its incidents are resolved."
	case casefile.Compensating:
		return "Effects outside the document are undone first, one at a time. No task starts before the last is settled."
	case casefile.Resuming:
		return "The case waits for its engine to resume it."
	case casefile.Completed:
		return "The case is complete. Nothing is left to do."
	case casefile.Cancelled:
		return "The case was cancelled, which is final."
	}
	if len(p.state.Unconfirmed) > 0 {
		return "The case goes on with provisional values. It cannot complete until they are confirmed."
	}
	return "The case goes on as these tasks are done."
}

// The timeline and the version graph show this many at a time, so a long case costs no more to draw.
const (
	eventsShown   = 25
	versionsShown = 12
)

type caseRecord struct {
	progress
	overview   cases.Overview
	provenance map[string]cases.Provenance
	executions paged[cases.Execution]
	incidents  paged[cases.IncidentSummary]
	plans      paged[cases.Plan]
	// These are newest first.
	events   paged[history.Event]
	versions paged[cases.Version]
}

func (h *handler) showCase(c echo.Context) (err error) {
	var r caseRecord
	if r.progress, err = h.loadProgress(c, param(c, "case")); err != nil {
		return err
	}
	var errs [7]error
	var sources lists.Page[cases.Provenance]
	r.overview, errs[0] = h.cases.Overview(c.Request().Context(), actor(c), r.Case)
	sources, errs[1] = h.cases.Provenance(c.Request().Context(), actor(c), r.Case)
	r.executions, errs[2] = caseList(c, "executions", h.cases.Executions)
	r.incidents, errs[3] = caseList(c, "incidents", h.cases.CaseIncidents)
	r.plans, errs[4] = caseList(c, "plans", h.cases.Plans)
	r.events, errs[5] = latest(c, "events", r.overview.Events, eventsShown, h.history.Events)
	r.versions, errs[6] = latest(c, "versions", r.state.Version, versionsShown, h.cases.Versions)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	r.provenance = map[string]cases.Provenance{}
	for _, p := range sources.Items {
		r.provenance[p.Field] = p
	}
	return show(c, casePage(r))
}

// marks show on the diagram how far the case has come.
func (r caseRecord) marks() map[string]diagram.Mark {
	byState := map[recovery.State]diagram.Mark{recovery.Committed: diagram.Done, recovery.Started: diagram.Running, recovery.Aborted: diagram.Failed}
	marks := map[string]diagram.Mark{}
	for activity, state := range r.overview.States {
		marks[activity] = byState[state]
	}
	for _, t := range r.waiting {
		if t.Kind == cases.ConfirmationTask {
			marks[t.Activity] = diagram.Deferred
		}
	}
	for _, activity := range r.state.Ready {
		marks[activity] = diagram.Ready
	}
	return marks
}
