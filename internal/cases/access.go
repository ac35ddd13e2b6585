package cases

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// sees reports whether the actor may see the tasks of a group.
func sees(actor accounts.Actor, group string) bool {
	return actor.May(accounts.ReadCases) || (actor.May(accounts.DoTasks) && actor.InGroup(group))
}

// seesExecution is false for a worker and a call, which is nobody's task.
func seesExecution(actor accounts.Actor, e *casefile.Execution) bool {
	if e.IsCall() {
		return actor.May(accounts.ReadCases)
	}
	return sees(actor, e.Activity().Group) || e.Assignee == actor.Name
}

// recordFor returns an execution as it ran. A worker whose group has only got its activity
// with a later version sees no more of its inputs than that version would show them.
func recordFor(c *casefile.Case, actor accounts.Actor, e *casefile.Execution) casefile.Record {
	ran := c.Definitions.RecordOf(e)
	was, now := ran.Process.Activity(ran.Activity), e.Activity()
	if was != nil && !sees(actor, was.Group) && e.Assignee != actor.Name && now.Reads != nil && ran.Version != c.DefinitionVersion {
		ran.Inputs = c.Process.Schema().Pick(ran.Inputs, c.Run.InRowOf(e.Step, c.Process.Schema().Expand(now.Reads)))
	}
	return ran
}

func requireGroup(actor accounts.Actor, title, group string) error {
	if actor.InGroup(group) {
		return nil
	}
	return problem.New(problem.Forbidden, "%s is for the group “%s”, and %s is not in it.", title, group, actor.Name)
}

// requireOwn refuses an actor who may not end execution n: a task is its
// assignee's, so that two clerks never fill in one form.
func requireOwn(c *casefile.Case, actor accounts.Actor, n int) error {
	e, err := c.Execution(n)
	switch {
	case err != nil || actor.May(accounts.DoAnyTask) || e.Assignee == actor.Name: // a rule may assign outside the group
		return err
	case !actor.InGroup(e.Activity().Group):
		return requireGroup(actor, e.Title(), e.Activity().Group)
	case e.Assignee != actor.Name && e.Assignee != "":
		return problem.New(problem.Forbidden,
			"%s was started by %s, who must finish or release it.", e.Title(), e.Assignee)
	default:
		return nil
	}
}

// requireOwnOrOperator is requireOwn for giving a task up, which an operator may do for an absent clerk.
func requireOwnOrOperator(c *casefile.Case, actor accounts.Actor, n int) error {
	if actor.May(accounts.Recover) {
		return nil
	}
	return requireOwn(c, actor, n)
}

// seesOutputs reports whether the actor may see what e wrote. A worker sees
// their own answers, and those that they are asked to give again.
func seesOutputs(c *casefile.Case, actor accounts.Actor, e *casefile.Execution) bool {
	return actor.May(accounts.ReadCases) || e.Assignee == actor.Name ||
		slices.ContainsFunc(c.Run.Items().Running(e.Item()), func(s *enact.Step) bool {
			redo := c.ExecutionOf(s)
			return redo.RedoOf == e && redo.Assignee == actor.Name
		})
}
