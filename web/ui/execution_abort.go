package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

func (h *handler) abort(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	f := posted(c)
	in, err := h.cases.Abort(c.Request().Context(), actor(c), t.Case, t.run.ID,
		cases.Failure{Report: reportOf(f), EffectUnknown: f.Has("effect_unknown")})
	if err != nil {
		return h.refuseTask(c, t, err)
	}
	if err := h.accounts.DiscardDraftsFor(c.Request().Context(), t.draftKey()); err != nil {
		return err
	}
	if actor(c).May(accounts.ReadCases) {
		return redirect(c, t.pathTo("incidents", in.ID))
	}
	flash(c, "Your report was sent. An operator will decide how the case goes on.")
	return redirect(c, "/tasks")
}
