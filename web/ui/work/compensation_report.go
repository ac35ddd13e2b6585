package work

import (
	"slices"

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
		return h.refuseCompensation(c, refusal, outcome.Note)
	}
	if outcome.Result == casefile.Failed {
		kit.FlashWarning(c, "%s", compensationFlashes[outcome.Result])
	} else {
		kit.Flash(c, "%s", compensationFlashes[outcome.Result])
	}
	if c.QueryParam("case") != "" && len(state.PendingCompensations) == 0 { // the list of that one case is done
		return kit.Redirect(c, caseview.Subject{Ref: caseview.RefOf(state.CaseSummary)}.Path())
	}
	return kit.Redirect(c, compensationsPath+listQuery(c))
}

// refuseCompensation shows the list that the form was on, with its note in the form or, if that has gone, above it.
func (h *handler) refuseCompensation(c echo.Context, refusal error, note string) error {
	id, n := caseview.Numbered(c)
	list, err := h.loadCompensations(c)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(list.Items, func(d due) bool { return d.Case == id && d.Run.ID == n }) {
		note = ""
	}
	refusal = kit.RenameCauses(refusal, func(string) string { return noteName(id, n) })
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return compensationsPage(list, f, note) })
}
