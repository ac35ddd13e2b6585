package casefile

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// IsKeptApart reports whether an activity has a not_by, or is named in one.
func IsKeptApart(p *process.Process, activity string) bool {
	return p.SeparatesDuties() && slices.ContainsFunc(p.Definition().Activities, func(a process.Activity) bool {
		return (a.Key == activity && len(a.NotBy) > 0) || slices.Contains(a.NotBy, activity)
	})
}

// ConflictingDuty returns an activity that a person has done, or is doing, and that is kept apart from
// this one, or else "". Either may name the other: in parallel or after a recovery, they come in any order.
func (c *Case) ConflictingDuty(activity, person string) string {
	a := c.Process.Activity(activity)
	if a == nil || person == "" || !c.Process.SeparatesDuties() {
		return ""
	}
	for _, s := range c.Run.Steps() {
		apart := slices.Contains(a.NotBy, s.Node()) || slices.Contains(s.Activity().NotBy, activity)
		if s.Kind != recovery.Execution || s.State == recovery.Aborted || !apart {
			continue
		}
		e := c.ExecutionOf(s)
		isThisOne := s.Node() == activity && (s.State == recovery.Started || s.Provisional)
		gaveItsValues := len(e.StartValues()) > 0 && c.Versions.All[0].Author == person
		if (e.involves(person) || gaveItsValues) && !isThisOne {
			return s.Node()
		}
	}
	return ""
}

// CheckSeparation refuses a person who has a [Case.ConflictingDuty].
func (c *Case) CheckSeparation(activity, person string) error {
	done := c.ConflictingDuty(activity, person)
	if done == "" {
		return nil
	}
	return problem.New(problem.SeparationOfDuties,
		"%s did %s in this case, so someone else must do %s.", person, c.Process.Title(done), c.Process.Title(activity))
}

func (e *Execution) involves(person string) bool {
	return e.Assignee == person || e.CommittedBy == person || e.ConfirmedBy == person
}
