package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) startTask(c echo.Context) error {
	e, err := h.cases.Start(c.Request().Context(), actor(c), param(c, "case"), posted(c).Get("activity"))
	if err != nil {
		return cannotTake(c, err)
	}
	return redirect(c, subject{Ref: e.Ref}.pathTo("executions", e.ID))
}

func (h *handler) choose(c echo.Context) error {
	f := posted(c)
	if _, err := h.cases.Choose(c.Request().Context(), actor(c), param(c, "case"), f.Get("gateway"), f.Get("to")); err != nil {
		return cannotTake(c, err)
	}
	flash(c, "Your choice was recorded.")
	return redirect(c, "/tasks")
}

// cannotTake returns to the worklist if someone else got there first, the case has moved on, or a condition is in the way.
func cannotTake(c echo.Context, err error) error {
	switch {
	case problem.Is(err, problem.NotReady), problem.Is(err, problem.CaseCancelled):
		flashWarning(c, "That task is no longer waiting. %.300s", problem.From(err).Message)
	case problem.Is(err, problem.ResourceBusy), problem.Is(err, problem.SeparationOfDuties):
		flashWarning(c, "You cannot claim that task. %.300s", problem.From(err).Message)
	default:
		return err
	}
	return redirect(c, "/tasks")
}
