package plans

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// proposeAgain replaces a plan with its remedy made anew for the case as it is now, with any further pins.
// It keeps the plan's timing, unless the form names one.
func (h *handler) proposeAgain(c echo.Context) error {
	id, n := caseview.Numbered(c)
	plan, err := h.cases.Plan(c.Request().Context(), kit.Actor(c), id, n)
	if err != nil {
		return err
	}
	var pins []int
	for execution := range strings.FieldsSeq(strings.Join(kit.Posted(c).Values["keep"], " ")) {
		pins = append(pins, kit.Number(execution))
	}
	req, err := requestOf(plan, pins...)
	if err != nil {
		return err
	}
	req.Replaces = n
	req.Undo = cmp.Or(recovery.Timing(kit.Posted(c).Get("undo")), req.Undo)
	again, err := h.cases.Propose(c.Request().Context(), kit.Actor(c), id, plan.Incident, req)
	if err != nil {
		return h.refusePlan(c, err)
	}
	texts := url.Values{"note": {kit.Posted(c).Get("note")}, "message": {kit.Posted(c).Get("message")}}
	if texts.Get("note")+texts.Get("message") == "" {
		return kit.Redirect(c, caseview.Subject{Ref: again.Ref}.PathTo("plans", *again.ID))
	}
	r, err := h.reviewOf(c, id, *again.ID)
	if err != nil {
		return err
	}
	return kit.Show(c, planPage(r, kit.Form{Values: texts}))
}

// requestOf returns the request that made a plan, with more executions pinned.
func requestOf(plan cases.Plan, pins ...int) (req cases.PlanRequest, err error) {
	req = cases.PlanRequest{Remedy: plan.Remedy, Fields: casefile.Input{}, Keep: pins, Undo: plan.UndoMode}
	if plan.Deadline != nil {
		req.Deadline = *plan.Deadline
	}
	if m := plan.Migration; m != nil {
		req.DefinitionVersion, req.Redo, req.Rename = m.To, m.Redo, map[string]string{}
		for _, r := range m.Rename {
			req.Rename[r.From] = r.To
		}
	}
	if plan.Point != nil {
		req.Point = *plan.Point
	}
	for _, row := range plan.Keep {
		if row.Pinned {
			req.Keep = append(req.Keep, row.Execution)
		}
	}
	for key, v := range plan.Fields {
		if req.Fields[key], err = v.MarshalJSON(); err != nil {
			return req, err
		}
	}
	return req, nil
}
