package incidents

import (
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showCorrect(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return kit.Redirect(c, d.address())
	}
	e := d.correctionOf(d.state.Fields, c.QueryParams()["field"])
	f := e.Blank()
	f.Set("version", strconv.Itoa(d.state.Version))
	return kit.Show(c, correctPage(d, e, f))
}

// loadCorrection returns the form of a posted correction. It has the values of the version that the
// form showed, so that one which someone has written since is not mistaken for a correction.
func (h *handler) loadCorrection(c echo.Context) (d diagnosis, e correction, err error) {
	if d, err = h.loadDiagnosis(c, ""); err != nil {
		return d, e, err
	}
	shown, err := h.cases.Version(c.Request().Context(), kit.Actor(c), d.Case, kit.Number(kit.Posted(c).Get("version")))
	return d, d.correctionOf(shown.Fields, kit.Posted(c).Values["field"]), err
}

// previewCorrection answers correction.js with the outline of the plan for what has been typed so far.
func (h *handler) previewCorrection(c echo.Context) error {
	d, e, err := h.loadCorrection(c)
	if err != nil {
		return err
	}
	var p preview
	switch fields, refusal := d.input(e, kit.Posted(c)); {
	case refusal != nil:
		p, err = previewOf(cases.Plan{}, refusal)
	case len(fields) == 0:
		p, err = h.explore(c, d, wayOut{remedy: recovery.Correct, fields: e.named})
	default:
		req := d.timed(cases.PlanRequest{Remedy: recovery.Correct, Fields: fields})
		p, err = previewOf(h.cases.Preview(c.Request().Context(), kit.Actor(c), d.Case, d.incident.ID, req))
	}
	if err != nil {
		return err
	}
	return kit.Show(c, planOutline(d, p))
}

func (h *handler) correct(c echo.Context) error {
	d, e, err := h.loadCorrection(c)
	if err != nil {
		return err
	}
	fields, err := d.input(e, kit.Posted(c))
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return correctPage(d, e, f) })
	}
	if err := h.openPlan(c, d, cases.PlanRequest{Remedy: recovery.Correct, Fields: fields}); err != nil {
		return kit.Refuse(c, e.Blame(err), func(f kit.Form) templ.Component { return correctPage(d, e, f) })
	}
	return nil
}
