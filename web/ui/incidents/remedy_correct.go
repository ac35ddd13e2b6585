package incidents

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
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
	e := d.correctEditor(d.state.Fields)
	f := e.Blank()
	f.Set("version", strconv.Itoa(d.state.Version))
	return kit.Show(c, correctPage(d, e, f))
}

// loadCorrection returns the editor of a posted correction. It has the values of the version that the
// form showed, so that one which someone has written since is not mistaken for a correction.
func (h *handler) loadCorrection(c echo.Context) (d diagnosis, e document.Editor, err error) {
	if d, err = h.loadDiagnosis(c, ""); err != nil {
		return d, e, err
	}
	shown, err := h.cases.Version(c.Request().Context(), kit.Actor(c), d.Case, kit.Number(kit.Posted(c).Get("version")))
	return d, d.correctEditor(shown.Fields), err
}

// previewCorrection answers correction.js with the outline of the plan for what has been typed so far.
func (h *handler) previewCorrection(c echo.Context) error {
	d, e, err := h.loadCorrection(c)
	if err != nil {
		return err
	}
	var p preview
	switch fields, refusal := e.Input(kit.Posted(c)); {
	case refusal != nil:
		p, err = previewOf(cases.Plan{}, refusal)
	case len(fields) == 0:
		p, err = h.explore(c, d, wayOut{remedy: recovery.Correct, fields: kit.Posted(c).Values["field"]})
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
	fields, err := e.Input(kit.Posted(c))
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return correctPage(d, e, f) })
	}
	if err := h.openPlan(c, d, cases.PlanRequest{Remedy: recovery.Correct, Fields: fields}); err != nil {
		return kit.Refuse(c, e.Blame(err), func(f kit.Form) templ.Component { return correctPage(d, e, f) })
	}
	return nil
}

func (d diagnosis) correctEditor(doc versioning.Values) document.Editor {
	correctable := func(f versioning.Field) bool { // a wrong guess can be mended even in a field that is not
		a, _ := d.correction(f)
		return f.IsCorrectable() || a.Feasible
	}
	return document.Editor{
		Fields:      kit.Where(d.StoredFields(nil), correctable),
		Given:       d.asSeen(doc),
		Provisional: d.provisional(),
	}
}

// correctionEditors divides the correctable fields for the incident page, and returns their blank form. It shows
// the chosen ones. If there are none it shows those that the incident points at, and a short document's values.
func (o outlook) correctionEditors() (shown, folded document.Editor, f kit.Form) {
	const few = 8
	all := o.correctEditor(o.state.Fields)
	isShown := func(fd versioning.Field) bool { return slices.Contains(o.chosen.fields, fd.Key) }
	if o.chosen.lacksFields() {
		isShown = func(fd versioning.Field) bool {
			return o.suggests(fd) || (len(all.Given) <= few && !all.Given[fd.Key].IsNull())
		}
	}
	return all.Only(isShown), all.Only(func(fd versioning.Field) bool { return !isShown(fd) }), all.Blank()
}

// correction returns the incident's alternative that corrects a field, if it has one.
func (d diagnosis) correction(f versioning.Field) (recovery.Alternative, bool) {
	for _, a := range d.incident.Alternatives {
		if slices.Contains(a.Fields, f.Key) {
			return a, true
		}
	}
	return recovery.Alternative{}, false
}

func (d diagnosis) suggests(f versioning.Field) bool {
	_, found := d.correction(f)
	return found
}

// suggested returns the fields that the incident points at, each with what correcting it costs as its help.
func (d diagnosis) suggested(e document.Editor) document.Editor {
	e = e.Only(d.suggests)
	for i, f := range e.Fields {
		a, _ := d.correction(f)
		e.Fields[i].Help = a.Reason + d.redoCost(a)
	}
	return e
}
