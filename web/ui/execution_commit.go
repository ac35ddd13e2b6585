package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func (h *handler) commit(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	outputs, err := t.editor().input(posted(c))
	if err != nil {
		return h.refuseTask(c, t, err)
	}
	state, err := h.cases.Commit(c.Request().Context(), actor(c), t.Case, t.run.ID, outputs)
	if err != nil {
		return h.refuseTask(c, t, t.editor().blame(err))
	}
	if err := h.accounts.DiscardDraftsFor(c.Request().Context(), t.draftKey()); err != nil {
		return err
	}
	// A commit is also accepted from an execution that a plan has interrupted.
	if t, err = h.addressedTask(c); err != nil {
		return err
	}
	switch {
	case t.run.State == recovery.Cancelled:
		flashWarning(c, "Your answers were recorded, but they did not enter the document.")
		return redirect(c, t.address())
	case state.Status == casefile.Completed:
		flash(c, "Submitted %.100s. That completes the case.", t.activity.Title())
	default:
		flash(c, "Submitted %.100s.", t.activity.Title())
	}
	return redirect(c, "/tasks")
}
