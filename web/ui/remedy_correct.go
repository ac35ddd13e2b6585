package ui

import (
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func (h *handler) showCorrect(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return redirect(c, d.address())
	}
	e := d.correctEditor(d.state.Fields)
	f := e.blank()
	f.Set("version", strconv.Itoa(d.state.Version))
	return show(c, correctPage(d, e, f))
}

// correct compares the form with the version that it showed, so that a value
// which someone has written since is not mistaken for a correction.
func (h *handler) correct(c echo.Context) error {
	d, err := h.loadDiagnosis(c, "")
	if err != nil {
		return err
	}
	shown, err := h.cases.Version(c.Request().Context(), actor(c), d.Case, number(posted(c).Get("version")))
	if err != nil {
		return err
	}
	e := d.correctEditor(shown.Fields)
	fields, err := e.input(posted(c))
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return correctPage(d, e, f) })
	}
	if err := h.openPlan(c, d.incident.ID, cases.PlanRequest{Remedy: recovery.Correct, Fields: fields}); err != nil {
		return refuse(c, e.blame(err), func(f form) templ.Component { return correctPage(d, e, f) })
	}
	return nil
}

func (d diagnosis) correctEditor(document versioning.Values) editor {
	correctable := func(f versioning.Field) bool { // a wrong guess can be mended even in a field that is not
		a, _ := d.correction(f)
		return f.IsCorrectable() || a.Feasible
	}
	return editor{fields: where(d.storedFields(nil), correctable), given: d.asSeen(document), provisional: d.provisional()}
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
func (d diagnosis) suggested(e editor) editor {
	e = e.only(d.suggests)
	for i, f := range e.fields {
		a, _ := d.correction(f)
		if e.fields[i].Help = a.Reason; a.Feasible {
			e.fields[i].Help += " That redoes " + count(a.RedoCount, "task") + "."
		}
	}
	return e
}
