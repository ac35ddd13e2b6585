package ui

import (
	"cmp"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// task is an execution with its activity.
type task struct {
	subject
	run      cases.Execution
	activity process.Activity
	// earlier is the execution that this one does again, once withEarlier has loaded it.
	earlier *cases.Execution
}

func (h *handler) loadTask(c echo.Context, id string, n int) (task, error) {
	run, err := h.cases.Execution(c.Request().Context(), actor(c), id, n)
	if err != nil {
		return task{}, err
	}
	s, err := h.subjectOf(c, run.Ref)
	if err != nil {
		return task{}, err
	}
	// An engine may run an activity that the definition lacks.
	return task{subject: s, run: run, activity: *cmp.Or(s.Activity(run.Activity), &process.Activity{Key: run.Activity})}, nil
}

func (h *handler) addressedTask(c echo.Context) (task, error) {
	id, n := numbered(c)
	return h.loadTask(c, id, n)
}

func (h *handler) showExecution(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	f, drafted, err := h.withDraft(c, t)
	if err != nil {
		return err
	}
	if !t.isOpenTo(actor(c)) {
		var state cases.Case // a worker is told nothing of it
		if actor(c).May(accounts.ReadCases) {
			if state, err = h.cases.Case(c.Request().Context(), actor(c), t.Case); err != nil {
				return err
			}
		}
		return show(c, executionPage(t, state, f, drafted))
	}
	if t, err = h.withEarlier(c, t); err != nil {
		return err
	}
	return show(c, taskPage(t, f, drafted))
}

// refuseTask shows the form again with all that was typed, whatever has become of the task.
func (h *handler) refuseTask(c echo.Context, t task, refusal error) error {
	if problem.From(refusal) == nil {
		return refusal
	}
	t, err := h.withEarlier(c, t)
	if err == nil {
		err = h.keepDraft(c, actor(c), t, posted(c))
	}
	if err != nil {
		return err
	}
	return refuse(c, refusal, func(f form) templ.Component { return taskPage(t, f, false) })
}

func (t task) isOpenTo(a accounts.Actor) bool {
	return t.run.State == recovery.Started && t.belongsTo(a)
}

func (t task) address() string { return t.pathTo("executions", t.run.ID) }

// belongsTo asks no group of an assignee, since a rule may give a task to anyone.
func (t task) belongsTo(a accounts.Actor) bool {
	theirs := t.run.Assignee == a.Name || (t.run.Assignee == "" && a.InGroup(t.activity.Group))
	return a.May(accounts.DoAnyTask) || (a.May(accounts.DoTasks) && theirs)
}

func (t task) editor() editor {
	e := editor{fields: t.storedFields(t.activity.Writes), given: t.run.Inputs, writesAll: t.activity.Writes != nil, provisional: t.run.ProvisionalInputs}
	if t.earlier != nil {
		e.earlier, e.earlierProvisional, e.reuseAction = t.earlier.Outputs, t.earlier.ProvisionalOutputs, t.address()+"/draft"
	}
	return e
}

// readOnly returns the fields that the task reads and has no control for.
func (t task) readOnly() []versioning.Field {
	return where(t.fields(t.activity.Reads), func(f versioning.Field) bool {
		return f.IsDerived() || (t.activity.Writes != nil && !slices.Contains(t.activity.Writes, f.Key))
	})
}

// isOver reports whether a refusal means that sending the form again is of no use.
func isOver(f form) bool {
	return f.refusal != nil && slices.Contains([]problem.Code{problem.NotStarted, problem.CaseCancelled, problem.Forbidden}, f.refusal.Code)
}
