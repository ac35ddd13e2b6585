package casefile

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// StepsUndone records that some steps which were set aside do not stand.
type StepsUndone struct {
	// Steps leave the trace. They are last first, which is the order of their compensations.
	Steps []UndoneStep `json:"steps,omitempty"`
	// Returned are irreversible, and so go back into the trace as they were.
	Returned []UndoneStep `json:"returned,omitempty"`
	// Reopened is a decision that leaves by itself, to be made again.
	Reopened int `json:"reopened,omitempty"`
	// Differs is the step whose inputs went from the payload's Before to its After.
	Differs int `json:"differs,omitempty"`
}

// UndoneStep is one step of [StepsUndone]. The execution and the node are there for those who read the log.
type UndoneStep struct {
	Step       int    `json:"step"`
	Execution  int    `json:"execution,omitempty"`
	Node       string `json:"node"`
	Item       string `json:"item,omitempty"`
	Reason     string `json:"reason"`
	Compensate bool   `json:"compensate,omitempty"`
}

// Type implements [Fact].
func (*StepsUndone) Type() string { return "steps.undone" }

// Describe implements [Describer].
func (*StepsUndone) Describe(*Case) string { return "work that was set aside did not stand" }

// Apply implements [Fact].
func (f *StepsUndone) Apply(c *Case, e Event) error {
	undone, err := stepsSetAside(c.Run, f.Steps)
	if err != nil {
		return err
	}
	returned, err := stepsSetAside(c.Run, f.Returned)
	if err != nil {
		return err
	}
	guesswork := c.Run.Guesses().Guesswork()
	for i, s := range undone {
		if s.Kind == recovery.Execution {
			x := c.ExecutionOf(s)
			x.sendBack(x.judgement.plan, f.Steps[i].Reason, guesswork, e)
			c.vacancies.add(x, e)
			if f.Steps[i].Compensate {
				c.queueCompensation(x, e)
			}
			if !x.judgement.isOutsidePlan {
				x.judgement.plan.Course.addRedo(x)
			}
			x.judge(Undone, f.Steps[i].Reason, f.changesOf(s, e), e)
		}
	}
	for i, s := range returned {
		c.ExecutionOf(s).judge(Stands, f.Returned[i].Reason, f.changesOf(s, e), e)
	}

	aside := c.Run.Aside()
	aside.Restore(returned)
	if err := aside.Undo(undone); err != nil {
		return err
	}
	if f.Reopened != 0 {
		reopened, err := stepsSetAside(c.Run, []UndoneStep{{Step: f.Reopened}})
		if err != nil {
			return err
		}
		if err := aside.Reopen(reopened[0]); err != nil {
			return err
		}
	}
	c.Resolve(e, nil, func(in *Incident) bool { return slices.Contains(undone, in.about()) })
	if len(returned) > 0 {
		c.Versions.addIfChanged(c.Run, e, Version{Plan: c.Plans.LastApplied.Number}, 0)
	}
	return nil
}

func (f *StepsUndone) changesOf(s *enact.Step, e Event) []versioning.Change {
	if s.ID != f.Differs {
		return nil
	}
	return e.Payload.changes()
}

func stepsSetAside(run *enact.Run, rows []UndoneStep) ([]*enact.Step, error) {
	steps := make([]*enact.Step, len(rows))
	for i, row := range rows {
		steps[i] = run.Step(row.Step)
		if steps[i] == nil || !steps[i].IsSetAside() {
			return nil, fmt.Errorf("step %d is not set aside", row.Step)
		}
	}
	return steps, nil
}
