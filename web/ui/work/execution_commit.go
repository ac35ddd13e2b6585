package work

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) commit(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if err := h.keepAsShown(c, t); err != nil {
		return h.refuseTask(c, t, err)
	}
	outputs, err := t.editor().Input(kit.Posted(c))
	if err != nil {
		return h.refuseTask(c, t, err)
	}
	state, err := h.cases.Commit(cases.Minimal(c.Request().Context()), kit.Actor(c), t.Case, t.Run.ID, outputs)
	if err != nil {
		return h.refuseTask(c, t, t.editor().Blame(err))
	}
	if err := h.accounts.DiscardDraftsFor(c.Request().Context(), t.draftKey()); err != nil {
		return err
	}
	// A commit is also accepted from an execution that a plan has interrupted.
	if t, err = h.addressedTask(c); err != nil {
		return err
	}
	switch {
	case t.Run.State == recovery.Cancelled:
		kit.FlashWarning(c, "Your answers were recorded, but they did not enter the document.")
		return kit.Redirect(c, t.Address())
	case state.Status == casefile.Completed:
		kit.Flash(c, "Submitted %.100s. That completes the case.", t.Activity.Title())
	default:
		kit.Flash(c, "Submitted %.100s.", t.Activity.Title())
	}
	return kit.Redirect(c, "/tasks")
}
