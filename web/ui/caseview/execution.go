package caseview

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Execution is an execution with its activity.
type Execution struct {
	Subject
	Run cases.Execution
	// Activity is named for the execution's item, and also reads the start values that it showed.
	Activity process.Activity
}

// Execution returns an execution as the visitor may see it.
func (l *Loader) Execution(c echo.Context, id string, n int) (Execution, error) {
	run, err := l.cases.Execution(c.Request().Context(), kit.Actor(c), id, n)
	if err != nil {
		return Execution{}, err
	}
	s, err := l.Subject(c, run.Ref)
	if err != nil {
		return Execution{}, err
	}
	return s.ExecutionOf(run), nil
}

// ExecutionOf returns one of the case's executions with its activity.
func (s Subject) ExecutionOf(run cases.Execution) Execution {
	// An engine may run an activity that the definition lacks.
	activity := *cmp.Or(s.Activity(run.Activity), &process.Activity{Key: run.Activity})
	activity.Reads = append(slices.Clip(activity.Reads), run.StartValues...)
	s = s.Showing(run.Inputs)
	activity.Name = s.TitleFor(run.Activity, run.Item)
	activity.Description = s.label(activity.Description)
	return Execution{Subject: s, Run: run, Activity: activity}
}

// Address is that of the execution's page.
func (e Execution) Address() string { return e.PathTo("executions", e.Run.ID) }

// MayConfirm reports whether someone may give the real result of a deferred execution.
func (e Execution) MayConfirm(a accounts.Actor) bool {
	return e.Run.NotBy == "" && mayConfirmFor(a, e.Activity.Group)
}

func mayConfirmFor(a accounts.Actor, group string) bool {
	return a.May(accounts.Recover) || (a.May(accounts.DoTasks) && a.InGroup(group))
}
