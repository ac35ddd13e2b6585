package work

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) abort(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if err := h.keepAsShown(c, t); err != nil {
		return h.refuseTask(c, t, err)
	}
	f := kit.Posted(c)
	in, err := h.cases.Abort(cases.Minimal(c.Request().Context()), kit.Actor(c), t.Case, t.Run.ID,
		cases.Failure{Report: caseview.ReportOf(f), EffectUnknown: f.Has("effect_unknown")})
	if err != nil {
		return h.refuseTask(c, t, err)
	}
	if err := h.leaveDraft(c, t); err != nil {
		return err
	}
	if kit.Actor(c).May(accounts.ReadCases) {
		return kit.Redirect(c, t.PathTo("incidents", in.ID))
	}
	kit.Flash(c, "Your report was sent. An operator will decide how the case goes on.")
	return kit.Redirect(c, "/tasks")
}
