package work

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

var compensationFlashes = map[casefile.Result]string{
	casefile.Done:   "The compensation is confirmed.",
	casefile.Failed: "The compensation is marked as failed. Its case waits until it is done or waived.",
	casefile.Retry:  "The compensation is asked for again.",
	casefile.Waived: "The compensation is waived, and the effect stays.",
}

func (h *handler) compensate(c echo.Context) error {
	id, n := caseview.Numbered(c)
	f := kit.Posted(c)
	outcome := cases.Outcome{Result: casefile.Result(f.Get("result")), Note: kit.PlainLines(f.Get(noteName(id, n)))}
	state, refusal := h.cases.Compensate(c.Request().Context(), kit.Actor(c), id, n, outcome)
	if refusal != nil {
		list, err := h.loadCompensations(c, id)
		if err != nil {
			return err
		}
		if len(list.Items) > 0 && list.Items[0].Run.ID == n {
			outcome.Note = "" // its control is on the page, and holds it
		}
		refusal = kit.RenameCauses(refusal, func(string) string { return noteName(id, n) })
		return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return compensationsPage(list, f, outcome.Note) })
	}
	kit.Flash(c, "%s", compensationFlashes[outcome.Result])
	if len(state.PendingCompensations) > 0 {
		return kit.Redirect(c, "/compensations?case="+url.QueryEscape(id))
	}
	return kit.Redirect(c, caseview.Subject{Ref: caseview.RefOf(state.CaseSummary)}.Path())
}
