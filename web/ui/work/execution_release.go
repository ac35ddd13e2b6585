package work

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) release(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	hasForm := kit.Posted(c).Has("reason") // a list has only the button
	if hasForm {
		err = h.keepAsShown(c, t)
	}
	if err == nil {
		_, err = h.cases.Release(c.Request().Context(), kit.Actor(c), t.Case, t.Run.ID)
	}
	if refusal := problem.From(err); refusal != nil && !hasForm {
		kit.FlashWarning(c, "%.300s", refusal.Message)
		return kit.Redirect(c, t.Address())
	}
	if err != nil {
		return h.refuseTask(c, t, err)
	}
	if err := h.leaveDraft(c, t); err != nil {
		return err
	}
	kit.Flash(c, "Released %.100s, for anyone in its group to claim.", t.Activity.Title())
	return kit.Redirect(c, "/tasks")
}
