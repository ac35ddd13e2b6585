package incidents

import (
	"cmp"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// deferEditor starts with the activity's own guesses, which the service applies unless they are changed.
func (d diagnosis) deferEditor() document.Editor {
	e := d.resultsEditor()
	given := versioning.Values{}
	given.Write(e.Given)
	e.Given = given
	for key, text := range d.failed.Activity.Provisional {
		control := d.failed.KeysInOwnRow([]string{key})[0]
		e.Given[control], _ = d.Field(key).Parse(text) // checked when the definition was compiled
	}
	return e
}

func (h *handler) showDefer(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Defer)
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return kit.Redirect(c, d.address())
	}
	return kit.Show(c, deferPage(d, d.deferEditor().Blank()))
}

func (h *handler) deferTask(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Defer)
	if err != nil {
		return err
	}
	fields, errFields := d.resultsIn(d.deferEditor(), kit.Posted(c))
	deadline, errDeadline := deadlineIn(kit.Posted(c), h.caseLog.Now().Time)
	if err = cmp.Or(errFields, errDeadline); err == nil {
		req := cases.PlanRequest{Remedy: recovery.Defer, Fields: fields, Deadline: deadline}
		err = d.deferEditor().Blame(h.openPlan(c, d, req))
	}
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return deferPage(d, f) })
	}
	return nil
}

// deadlineIn returns the zero time if the form gives no deadline.
func deadlineIn(f kit.Form, now time.Time) (time.Time, error) {
	typed := strings.TrimSpace(f.Get("deadline"))
	if typed == "" {
		return time.Time{}, nil
	}
	deadline, err := time.Parse(time.RFC3339, kit.WithZone(typed))
	if err != nil {
		return deadline, problem.InField(problem.InvalidRequest, "deadline",
			"The deadline must be a date and a time, such as 2027-03-01T09:00, not “%.40s”.", typed)
	} else if !deadline.After(now) {
		return deadline, problem.InField(problem.InvalidRequest, "deadline",
			"That deadline, %s, has passed. It is now %s.", kit.ReadableTime(deadline), kit.ReadableTime(now))
	}
	return deadline, nil
}
