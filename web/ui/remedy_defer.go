package ui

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
)

// deferEditor starts with the activity's own guesses, which the service applies unless they are changed.
func (d diagnosis) deferEditor() editor {
	e := editor{fields: d.storedFields(d.failed.activity.Writes), given: versioning.Values{}}
	for key, text := range d.failed.activity.Provisional {
		e.given[key], _ = d.field(key).Parse(text) // checked when the definition was compiled
	}
	return e
}

func (h *handler) showDefer(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Defer)
	if err != nil {
		return err
	}
	if !d.isOpen() {
		return redirect(c, d.address())
	}
	return show(c, deferPage(d, d.deferEditor().blank()))
}

func (h *handler) deferTask(c echo.Context) error {
	d, err := h.loadFailure(c, recovery.Defer)
	if err != nil {
		return err
	}
	fields, errFields := d.deferEditor().input(posted(c))
	deadline, errDeadline := deadlineIn(posted(c), h.caseLog.Now().Time)
	if err = cmp.Or(errFields, errDeadline); err == nil {
		err = d.deferEditor().blame(h.openPlan(c, d.incident.ID, cases.PlanRequest{Remedy: recovery.Defer, Fields: fields, Deadline: deadline}))
	}
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return deferPage(d, f) })
	}
	return nil
}

// deadlineIn returns the zero time if the form gives no deadline.
func deadlineIn(f form, now time.Time) (time.Time, error) {
	typed := strings.TrimSpace(f.Get("deadline"))
	if typed == "" {
		return time.Time{}, nil
	}
	deadline, err := time.Parse(time.RFC3339, withZone(typed))
	if err != nil {
		return deadline, problem.InField(problem.InvalidRequest, "deadline", "The deadline must be a date and a time, such as 2027-03-01T09:00.")
	} else if !deadline.After(now) {
		return deadline, problem.InField(problem.InvalidRequest, "deadline", "That deadline has passed. It is now %s.", readableTime(now))
	}
	return deadline, nil
}
