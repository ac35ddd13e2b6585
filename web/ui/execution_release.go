package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) release(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if _, err := h.cases.Release(c.Request().Context(), actor(c), t.Case, t.run.ID); err != nil {
		if problem.From(err) != nil && !posted(c).Has("reason") { // sent from a list, with no form to keep as the draft
			flashWarning(c, "%.300s", problem.From(err).Message)
			return redirect(c, t.address())
		}
		return h.refuseTask(c, t, err)
	}
	if err := h.accounts.DiscardDraft(c.Request().Context(), actor(c), t.draftKey()); err != nil {
		return err
	}
	flash(c, "Released %.100s, for anyone in its group to claim.", t.activity.Title())
	return redirect(c, "/tasks")
}
