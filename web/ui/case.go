package ui

import (
	"cmp"
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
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
	for _, kind := range []cases.TaskKind{cases.CompensationTask, cases.ActivityTask, cases.ChoiceTask} {
		page, err := h.cases.Tasks(c.Request().Context(), actor(c), cases.TaskFilter{Filter: cases.Filter{Case: id}, Kind: kind})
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
	default:
		return "The case goes on as these tasks are done."
	}
}

type caseRecord struct {
	progress
	executions paged[cases.Execution]
	versions   paged[cases.Version]
	incidents  paged[cases.IncidentSummary]
	plans      paged[cases.Plan]
}

func (h *handler) showCase(c echo.Context) error {
	var r caseRecord
	var errs [5]error
	r.progress, errs[0] = h.loadProgress(c, param(c, "case"))
	r.executions, errs[1] = caseList(c, "executions", h.cases.Executions)
	r.versions, errs[2] = caseList(c, "versions", h.cases.Versions)
	r.incidents, errs[3] = caseList(c, "incidents", h.cases.CaseIncidents)
	r.plans, errs[4] = caseList(c, "plans", h.cases.Plans)
	if err := cmp.Or(errs[:]...); err != nil {
		return err
	}
	return show(c, casePage(r))
}
