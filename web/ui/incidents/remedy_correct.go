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

// correct compares the form with the version that it showed, so that a value
// which someone has written since is not mistaken for a correction.
func (h *handler) correct(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	shown, err := h.cases.Version(c.Request().Context(), kit.Actor(c), d.Case, kit.Number(kit.Posted(c).Get("version")))
	if err != nil {
		return err
	}
	e := d.correctEditor(shown.Fields)
	fields, err := e.Input(kit.Posted(c))
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return correctPage(d, e, f) })
	}
	if err := h.openPlan(c, d.incident.ID, cases.PlanRequest{Remedy: recovery.Correct, Fields: fields}); err != nil {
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
		if e.Fields[i].Help = a.Reason; a.Feasible {
			e.Fields[i].Help += " That redoes " + kit.Count(a.RedoCount, "task") + "."
		}
	}
	return e
}
