package ui

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

var compensationFlashes = map[casefile.Result]string{
	casefile.Done:   "The compensation is confirmed.",
	casefile.Failed: "The compensation is marked as failed. Its case waits until it is done or waived.",
	casefile.Retry:  "The compensation is asked for again.",
	casefile.Waived: "The compensation is waived, and the effect stays.",
}

func (h *handler) compensate(c echo.Context) error {
	id, n := numbered(c)
	f := posted(c)
	outcome := cases.Outcome{Result: casefile.Result(f.Get("result")), Note: plainLines(f.Get(noteName(id, n)))}
	state, refusal := h.cases.Compensate(c.Request().Context(), actor(c), id, n, outcome)
	if refusal != nil {
		list, err := h.loadCompensations(c, id)
		if err != nil {
			return err
		}
		if len(list.items) > 0 && list.items[0].run.ID == n {
			outcome.Note = "" // its control is on the page, and holds it
		}
		refusal = renameCauses(refusal, func(string) string { return noteName(id, n) })
		return refuse(c, refusal, func(f form) templ.Component { return compensationsPage(list, f, outcome.Note) })
	}
	flash(c, "%s", compensationFlashes[outcome.Result])
	if len(state.PendingCompensations) > 0 {
		return redirect(c, "/compensations?case="+url.QueryEscape(id))
	}
	return redirect(c, subject{Ref: refOf(state.CaseSummary)}.path())
}
