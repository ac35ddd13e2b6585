package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// loadFailure loads an incident for a remedy that needs a failed task.
func (h *handler) loadFailure(c echo.Context, remedy recovery.Remedy) (diagnosis, error) {
	d, err := h.loadDiagnosis(c, "")
	if err == nil && d.failed == nil {
		err = problem.New(problem.InvalidRemedy, "This incident has no failed task to %s.", remedy)
	}
	return d, err
}

// skipEditor starts blank, since a skip with no results says that the task had no effect.
func (d diagnosis) skipEditor() editor {
	return editor{fields: where(d.storedFields(d.failed.activity.Writes), versioning.Field.IsCorrectable)}
}

func (h *handler) showSkip(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Skip)
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return redirect(c, d.address())
	}
	return show(c, skipPage(d, form{}))
}

func (h *handler) skip(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Skip)
	if err != nil {
		return err
	}
	fields, err := d.skipEditor().input(posted(c))
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return skipPage(d, f) })
	}
	if err := h.openPlan(c, d.incident.ID, cases.PlanRequest{Remedy: recovery.Skip, Fields: fields}); err != nil {
		return refuse(c, d.skipEditor().blame(err), func(f form) templ.Component { return skipPage(d, f) })
	}
	return nil
}
