package work

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) startTask(c echo.Context) error {
	f := kit.Posted(c)
	e, err := h.cases.StartFor(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), f.Get("activity"), f.Get("item"))
	if err != nil {
		return cannotTake(c, err)
	}
	return kit.Redirect(c, caseview.Subject{Ref: e.Ref}.PathTo("executions", e.ID))
}

func (h *handler) choose(c echo.Context) error {
	f := kit.Posted(c)
	_, err := h.cases.Choose(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), f.Get("gateway"), f.Get("to"))
	if err != nil {
		return cannotTake(c, err)
	}
	kit.Flash(c, "Your choice was recorded.")
	return kit.Redirect(c, "/tasks")
}

// cannotTake returns to the worklist if someone else got there first, the case has moved on, or a condition is in the way.
func cannotTake(c echo.Context, err error) error {
	switch {
	case problem.Is(err, problem.NotReady), problem.Is(err, problem.CaseCancelled):
		kit.FlashWarning(c, "That task is no longer waiting. %.300s", problem.From(err).Message)
	case problem.Is(err, problem.ResourceBusy), problem.Is(err, problem.SeparationOfDuties):
		kit.FlashWarning(c, "You cannot claim that task. %.300s", problem.From(err).Message)
	default:
		return err
	}
	return kit.Redirect(c, "/tasks")
}
