package work

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showConfirm(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if !t.Run.Unconfirmed || !t.MayConfirm(kit.Actor(c)) {
		return kit.Redirect(c, t.Address())
	}
	return kit.Show(c, confirmPage(t, kit.Form{}))
}

func (h *handler) workOutConfirmation(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	return t.confirmEditor().SendWorkedOut(c)
}

func (h *handler) confirm(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	page := func(f kit.Form) templ.Component { return confirmPage(t, f) }
	outputs, err := t.confirmEditor().Input(kit.Posted(c))
	if err != nil {
		return kit.Refuse(c, err, page)
	}
	state, err := h.cases.Confirm(c.Request().Context(), kit.Actor(c), t.Case, t.Run.ID, outputs)
	if err != nil {
		return kit.Refuse(c, t.confirmEditor().Blame(err), page)
	}
	if t, err = h.addressedTask(c); err != nil {
		return err
	}
	switch open := state.OpenIncidents; {
	case t.Run.Provisional && len(open) > 0: // a wrong guess stays provisional until its incident is resolved
		kit.FlashWarning(c, "The result of %.100s is not the provisional one. "+
			"The case is halted until an operator has corrected it.", t.Activity.Title())
		if kit.Actor(c).May(accounts.ReadCases) {
			return h.goToCorrection(c, t.Subject, open[len(open)-1])
		}
	case state.Status == casefile.Completed:
		kit.Flash(c, "Confirmed %.100s. That completes the case.", t.Activity.Title())
	default:
		kit.Flash(c, "Confirmed %.100s.", t.Activity.Title())
	}
	return kit.Redirect(c, caseview.WorklistPath)
}

// goToCorrection opens the plan that was proposed for a wrong guess, or its incident if no correction would do.
func (h *handler) goToCorrection(c echo.Context, s caseview.Subject, incident int) error {
	in, err := h.cases.Incident(c.Request().Context(), kit.Actor(c), s.Case, incident, "")
	if err != nil {
		return err
	}
	if len(in.Plans) == 0 {
		return kit.Redirect(c, s.PathTo("incidents", incident))
	}
	return kit.Redirect(c, s.PathTo("plans", in.Plans[0]))
}
