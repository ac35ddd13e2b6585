package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) startTask(c echo.Context) error {
	e, err := h.cases.Start(c.Request().Context(), actor(c), param(c, "case"), posted(c).Get("activity"))
	if err != nil {
		return tooLate(c, err)
	}
	return redirect(c, subject{Ref: e.Ref}.pathTo("executions", e.ID))
}

func (h *handler) choose(c echo.Context) error {
	f := posted(c)
	if _, err := h.cases.Choose(c.Request().Context(), actor(c), param(c, "case"), f.Get("gateway"), f.Get("to")); err != nil {
		return tooLate(c, err)
	}
	flash(c, "Your choice was recorded.")
	return redirect(c, "/tasks")
}

// tooLate returns to the worklist if someone else got there first, or the case has moved on.
func tooLate(c echo.Context, err error) error {
	if !problem.Is(err, problem.NotReady) && !problem.Is(err, problem.CaseCancelled) {
		return err
	}
	flashWarning(c, "That task is no longer waiting. %.300s", problem.From(err).Message)
	return redirect(c, "/tasks")
}
