package ui

import "github.com/labstack/echo/v4"

func (h *handler) startTask(c echo.Context) error {
	e, err := h.cases.Start(c.Request().Context(), actor(c), param(c, "case"), posted(c).Get("activity"))
	if err != nil {
		return err
	}
	return redirect(c, subject{Ref: e.Ref}.pathTo("executions", e.ID))
}

func (h *handler) choose(c echo.Context) error {
	f := posted(c)
	if _, err := h.cases.Choose(c.Request().Context(), actor(c), param(c, "case"), f.Get("gateway"), f.Get("to")); err != nil {
		return err
	}
	flash(c, "Your choice was recorded.")
	return redirect(c, "/tasks")
}
