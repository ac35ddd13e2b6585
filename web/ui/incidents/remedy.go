package incidents

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// propose makes the plan for a remedy that needs no values.
func (h *handler) propose(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	w := wayIn(kit.Posted(c))
	if err := h.openPlan(c, d, cases.PlanRequest{Remedy: w.remedy, Point: w.point}); err != nil {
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
	if d.state.ErasedAt != nil {
		refusal = problem.New(problem.CaseErased, "This case has been erased, so nothing was saved.")
	}
	o, err := h.loadOutlook(c, d, kit.Form{})
	if err != nil {
		return err
	}
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return incidentPage(o, f) })
}

// openPlan proposes a plan for an incident, and goes to its page.
func (h *handler) openPlan(c echo.Context, d diagnosis, req cases.PlanRequest) error {
	plan, err := h.cases.Propose(c.Request().Context(), kit.Actor(c), d.Case, d.incident.ID, d.timed(req))
	if err != nil {
		return err
	}
	return kit.Redirect(c, caseview.Subject{Ref: plan.Ref}.PathTo("plans", *plan.ID))
}

func (h *handler) showRollback(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return kit.Redirect(c, d.address())
	}
	executions, err := caseview.CaseList(c, "after", h.cases.Executions)
	if err != nil {
		return err
	}
	executions.Items = kit.Where(executions.Items, func(e cases.Execution) bool {
		return e.State.HasCommitted()
	})
	return kit.Show(c, rollbackPage(d, executions))
}
