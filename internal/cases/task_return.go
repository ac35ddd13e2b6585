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
			offer.Place.Item = t.Item
			return c.ReturnAt(offer.Place)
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
	schema := c.Process.Schema()
	var inputs versioning.Values
	if e, err := c.Execution(t.Execution); err == nil {
		inputs = e.Inputs
		diff.ProvisionalAfter, _ = c.ProvisionalIn(e)
	} else {
		inputs = c.Run.NextInputs(earlier.Work(), earlier.StartValues())
		diff.ProvisionalAfter = c.Run.Guesses().Guesswork().Fields
	}
	diff.ProvisionalBefore, _ = c.ProvisionalIn(earlier)
	diff.Changes = versioning.Diff(earlier.Inputs, inputs)
	if reads := earlier.Activity().Reads; reads != nil {
		reads = schema.Expand(slices.Concat(reads, earlier.StartValues()))
		diff.Changes = slices.DeleteFunc(diff.Changes, func(change versioning.Change) bool {
			p, _ := schema.Path(change.Field)
			return !p.IsRowKey() && !schema.Covers(reads, change.Field)
		})
	}
	diff.Changes = schema.NestChanges(diff.Changes)
	return diff
}

func isRollbackPoint(e *casefile.Execution) bool {
	return e.SentBackBy != nil && e.SentBackBy.Point == e.Number
}

// suspectsFor returns the fields of a redo whose earlier answers are in doubt. If a rollback point wrote
// every field that the reports name, it is those alone, although a form that reads all makes all of them bad.
func suspectsFor(c *casefile.Case, e *casefile.Execution) []string {
	suspects := c.Suspects(e.Return())
	if !isRollbackPoint(e.RedoOf) {
		return suspects
	}
	var named []string
	for _, in := range e.RedoOf.SentBackBy.Resolved {
		named = append(named, c.Process.Schema().Stored(c.Process.Schema().Expand(in.Suspects))...)
	}
	isElsewhere := func(field string) bool { return !slices.Contains(suspects, field) }
	if len(named) == 0 || slices.ContainsFunc(named, isElsewhere) {
		return suspects
	}
	slices.Sort(named)
	return slices.Compact(named)
}

// earlierAnswers returns what a rollback point had written, with any corrections, if e does it again.
// It leaves out a guess that was never confirmed, and an answer to a field that e finds otherwise than it was then.
func earlierAnswers(e *casefile.Execution) versioning.Values {
	point := e.RedoOf
	if !isRollbackPoint(point) {
		return nil
	}
	answers := versioning.Values{}
	if !point.Provisional || point.Confirmed != nil {
		maps.Copy(answers, point.Results())
	}
	maps.Copy(answers, point.Corrections)
	for _, change := range versioning.Diff(point.Inputs, e.Inputs) {
		if answers[change.Field].RowKeys() != nil && !change.After.IsNull() { // its cells need rows to be in
			answers[change.Field] = change.After
		} else {
			delete(answers, change.Field)
		}
	}
	return answers
}

// WasAnsweredSince reports whether a later execution of the same activity than number n has committed.
func (s *Service) WasAnsweredSince(ctx context.Context, actor accounts.Actor, id string, n int) (bool, error) {
	if _, err := s.Execution(ctx, actor, id, n); err != nil { // which checks that they may see it
		return false, err
	}
	return caselog.Read(ctx, s.log, id, func(c *casefile.Case) (bool, error) {
		work := c.Executions[n-1].Work()
		return slices.ContainsFunc(c.Executions[n:], func(e *casefile.Execution) bool {
			return e.Work() == work && e.CommittedBy != ""
		}), nil
	})
}
