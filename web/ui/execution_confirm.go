package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

func (t task) mayConfirm(a accounts.Actor) bool {
	return t.run.NotBy == "" && mayConfirmFor(a, t.activity.Group)
}

func mayConfirmFor(a accounts.Actor, group string) bool {
	return a.May(accounts.Recover) || (a.May(accounts.DoTasks) && a.InGroup(group))
}

// confirmEditor starts blank, so that nobody confirms a guess by leaving it as it is.
func (t task) confirmEditor() editor {
	return editor{fields: t.storedFields(t.activity.Writes), writesAll: t.activity.Writes != nil}
}

func (h *handler) showConfirm(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if !t.run.Unconfirmed || !t.mayConfirm(actor(c)) {
		return redirect(c, t.address())
	}
	return show(c, confirmPage(t, form{}))
}

func (h *handler) confirm(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	page := func(f form) templ.Component { return confirmPage(t, f) }
	outputs, err := t.confirmEditor().input(posted(c))
	if err != nil {
		return refuse(c, err, page)
	}
	state, err := h.cases.Confirm(c.Request().Context(), actor(c), t.Case, t.run.ID, outputs)
	if err != nil {
		return refuse(c, t.confirmEditor().blame(err), page)
	}
	if t, err = h.addressedTask(c); err != nil {
		return err
	}
	switch open := state.OpenIncidents; {
	case t.run.Provisional && len(open) > 0: // a wrong guess stays provisional until its incident is resolved
		flashWarning(c, "The result of %.100s is not the provisional one. The case is halted until an operator has corrected it.", t.activity.Title())
		if actor(c).May(accounts.ReadCases) {
			return h.goToCorrection(c, t.subject, open[len(open)-1])
		}
	case state.Status == casefile.Completed:
		flash(c, "Confirmed %.100s. That completes the case.", t.activity.Title())
	default:
		flash(c, "Confirmed %.100s.", t.activity.Title())
	}
	return redirect(c, worklistPath)
}

// goToCorrection opens the plan that was proposed for a wrong guess, or its incident if no correction would do.
func (h *handler) goToCorrection(c echo.Context, s subject, incident int) error {
	in, err := h.cases.Incident(c.Request().Context(), actor(c), s.Case, incident, "")
	if err != nil {
		return err
	}
	if len(in.Plans) == 0 {
		return redirect(c, s.pathTo("incidents", incident))
	}
	return redirect(c, s.pathTo("plans", in.Plans[0]))
}
