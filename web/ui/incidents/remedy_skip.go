package incidents

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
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
func (d diagnosis) skipEditor() document.Editor {
	return d.resultsEditor().Only(versioning.Field.IsCorrectable)
}

// otherResults is the control for the results of an engine's task that the definition has no fields for.
const otherResults = "others"

func (d diagnosis) takesOtherResults() bool {
	return d.state.Driver == casefile.Engine && d.failed.Activity.Writes == nil
}

// resultsIn returns the failed task's results that a form gives.
func (d diagnosis) resultsIn(e document.Editor, f kit.Form) (casefile.Input, error) {
	input, err := e.Input(f)
	if err != nil || !d.takesOtherResults() {
		return input, err
	}
	return input, document.AddNamedValues(input, f, otherResults)
}

// resultsEditor takes those results of the failed task that an operator chooses to give.
func (d diagnosis) resultsEditor() document.Editor {
	e := d.failed.BlankEditor()
	e.WritesAll, e.Formulas = false, nil
	return e
}

func (h *handler) showSkip(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Skip)
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return kit.Redirect(c, d.address())
	}
	return kit.Show(c, skipPage(d, kit.Form{}))
}

func (h *handler) skip(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Skip)
	if err != nil {
		return err
	}
	fields, err := d.resultsIn(d.skipEditor(), kit.Posted(c))
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return skipPage(d, f) })
	}
	if err := h.openPlan(c, d, cases.PlanRequest{Remedy: recovery.Skip, Fields: fields}); err != nil {
		return kit.Refuse(c, d.skipEditor().Blame(err), func(f kit.Form) templ.Component { return skipPage(d, f) })
	}
	return nil
}
