package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// propose makes the plan for a remedy that needs no values.
func (h *handler) propose(c echo.Context) error {
	_, n := numbered(c)
	f := posted(c)
	req := cases.PlanRequest{Remedy: recovery.Remedy(f.Get("remedy")), Point: number(f.Get("point"))}
	if err := h.openPlan(c, n, req); err != nil {
		return h.refuseIncident(c, err)
	}
	return nil
}

// refuseIncident shows the incident in the address with why its form was refused.
func (h *handler) refuseIncident(c echo.Context, refusal error) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	o, err := h.loadOutlook(c, d, form{})
	if err != nil {
		return err
	}
	return refuse(c, refusal, func(f form) templ.Component { return incidentPage(o, f) })
}

// openPlan proposes a plan for the case in the address, and goes to its page.
func (h *handler) openPlan(c echo.Context, incident int, req cases.PlanRequest) error {
	plan, err := h.cases.Propose(c.Request().Context(), actor(c), param(c, "case"), incident, req)
	if err != nil {
		return err
	}
	return redirect(c, subject{Ref: plan.Ref}.pathTo("plans", *plan.ID))
}

func (h *handler) showRollback(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return redirect(c, d.address())
	}
	executions, err := caseList(c, "after", h.cases.Executions)
	if err != nil {
		return err
	}
	executions.items = where(executions.items, func(e cases.Execution) bool { return e.State == recovery.Committed })
	return show(c, rollbackPage(d, executions))
}
