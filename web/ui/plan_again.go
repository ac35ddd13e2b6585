package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

// proposeAgain makes a plan's remedy anew for the case as it is now, with any further pins.
func (h *handler) proposeAgain(c echo.Context) error {
	id, n := numbered(c)
	plan, err := h.cases.Plan(c.Request().Context(), actor(c), id, n)
	if err != nil {
		return err
	}
	var pins []int
	for _, execution := range posted(c).Values["keep"] {
		pins = append(pins, number(execution))
	}
	req, err := requestOf(plan, pins...)
	if err != nil {
		return err
	}
	if err := h.openPlan(c, plan.Incident, req); err != nil {
		return h.refusePlan(c, err)
	}
	return nil
}

// requestOf returns the request that made a plan, with more executions pinned.
func requestOf(plan cases.Plan, pins ...int) (req cases.PlanRequest, err error) {
	req = cases.PlanRequest{Remedy: plan.Remedy, Fields: casefile.Input{}, Keep: pins}
	if plan.Deadline != nil {
		req.Deadline = *plan.Deadline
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
