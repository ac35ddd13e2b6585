package ui

import (
	"slices"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

func (h *handler) approve(c echo.Context) error {
	id, n := numbered(c)
	f := posted(c)
	plan, err := h.cases.Plan(c.Request().Context(), actor(c), id, n)
	if err != nil {
		return err
	}
	unacknowledged := slices.ContainsFunc(irreversibleRows(plan), func(row casefile.PlanRow) bool {
		return !slices.Contains(f.Values["acknowledge"], strconv.Itoa(row.Execution))
	})
	plan, err = h.cases.Approve(c.Request().Context(), actor(c), id, n,
		cases.Approval{Note: plainLines(f.Get("note")), AcceptIrreversible: !plan.Feasible && !unacknowledged})
	if err != nil {
		return h.refusePlan(c, err)
	}
	return redirect(c, subject{Ref: plan.Ref}.pathTo("plans", n))
}

func (h *handler) reject(c echo.Context) error {
	id, n := numbered(c)
	plan, err := h.cases.Reject(c.Request().Context(), actor(c), id, n, plainLines(posted(c).Get("note")))
	if err != nil {
		return h.refusePlan(c, err)
	}
	flash(c, "Rejected plan %d.", n)
	return redirect(c, subject{Ref: plan.Ref}.pathTo("incidents", plan.Incident))
}
