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
	if _, err := h.cases.Release(c.Request().Context(), kit.Actor(c), t.Case, t.Run.ID); err != nil {
		if problem.From(err) != nil && !kit.Posted(c).Has("reason") { // sent from a list, with no form to keep as the draft
			kit.FlashWarning(c, "%.300s", problem.From(err).Message)
			return kit.Redirect(c, t.Address())
		}
		return h.refuseTask(c, t, err)
	}
	if err := h.accounts.DiscardDraft(c.Request().Context(), kit.Actor(c), t.draftKey()); err != nil {
		return err
	}
	kit.Flash(c, "Released %.100s, for anyone in its group to claim.", t.Activity.Title())
	return kit.Redirect(c, "/tasks")
}
