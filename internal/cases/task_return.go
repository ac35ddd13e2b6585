package cases

import (
	"context"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// sayWhichReturn marks the tasks that a plan has sent back. It opens only the cases in which a plan has redone work.
func (s *Service) sayWhichReturn(ctx context.Context, actor accounts.Actor, tasks []Task) error {
	byCase := map[string][]*Task{}
	for i, t := range tasks {
		if t.Kind == ActivityTask {
			byCase[t.Case] = append(byCase[t.Case], &tasks[i])
		}
	}
	ids, err := s.store.Incidents.CasesWithRedo(ctx, slices.Collect(maps.Keys(byCase)))
	if err != nil {
		return err
	}
	for _, id := range ids {
		_, err := caselog.Read(ctx, s.log, id, func(c *casefile.Case) (none struct{}, _ error) {
			for _, t := range byCase[id] {
				t.markReturn(c, actor)
			}
			return none, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func returnOf(c *casefile.Case, t *Task) casefile.Return {
	if e, err := c.Execution(t.Execution); err == nil {
		return e.Return()
	}
	offers, _ := c.Offers()
	for _, offer := range offers {
		if offer.Activity == t.Activity {
			return c.ReturnAt(offer)
		}
	}
	return casefile.Return{}
}

func (t *Task) markReturn(c *casefile.Case, actor accounts.Actor) {
	back := returnOf(c, t)
	if back.Of == nil {
		return
	}
	t.RedoOf = new(back.Of.Number)
	t.RedoMessage, t.RedoMessageBy = back.Message()
	t.OwnReport = back.ReportBy(actor.Name)
	if t.Assignee == actor.Name || (t.Assignee == "" && actor.InGroup(t.Group)) {
		t.InputChanges = inputChanges(c, t, back.Of)
	}
}

// InputChanges is how what a returned task reads differs from what its earlier attempt read.
type InputChanges struct {
	Changes []versioning.Change
	// These name the fields that rested on a guess then, and that do now.
	ProvisionalBefore, ProvisionalAfter []string
}

func inputChanges(c *casefile.Case, t *Task, earlier *casefile.Execution) (diff InputChanges) {
	inputs := c.Run.Document()
	diff.ProvisionalAfter = c.Run.Guesswork().Fields
	if e, err := c.Execution(t.Execution); err == nil {
		inputs = e.Inputs
		diff.ProvisionalAfter, _ = c.ProvisionalIn(e)
	}
	diff.ProvisionalBefore, _ = c.ProvisionalIn(earlier)
	diff.Changes = versioning.Diff(earlier.Inputs, inputs)
	if reads := earlier.Activity().Reads; reads != nil {
		reads = slices.Concat(reads, earlier.StartValues())
		diff.Changes = versioning.Diff(earlier.Inputs.Only(reads), inputs.Only(reads))
	}
	return diff
}

// WasAnsweredSince reports whether a later execution of the same activity than number n has committed.
func (s *Service) WasAnsweredSince(ctx context.Context, actor accounts.Actor, id string, n int) (bool, error) {
	if _, err := s.Execution(ctx, actor, id, n); err != nil { // which checks that they may see it
		return false, err
	}
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) (bool, error) {
		activity := c.Executions[n-1].Node()
		return slices.ContainsFunc(c.Executions[n:], func(e *casefile.Execution) bool {
			return e.Node() == activity && e.CommittedBy != ""
		}), nil
	})
}
