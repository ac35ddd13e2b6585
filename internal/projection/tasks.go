package projection

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// taskTable is the list of what waits for someone.
type taskTable struct{}

func (taskTable) name() string { return "tasks" }

// update leaves a task that stays alone, so that it keeps the time since when it has waited.
func (taskTable) update(change *store.Change, d diff) {
	gone := map[store.Task]bool{}
	for _, task := range d.was.tasks {
		gone[task] = true
	}
	for _, task := range taskRows(d.c) {
		if gone[task] {
			delete(gone, task)
		} else {
			task.Since = d.now
			change.AddTasks = append(change.AddTasks, task)
		}
	}
	change.DropTasks = slices.DeleteFunc(d.was.tasks, func(task store.Task) bool { return !gone[task] })
}

func (taskTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Task) []string {
		for i := range stored {
			stored[i].Since = store.Time{} // which the log does not say
		}
		return compare(stored, taskRows(c), func(t store.Task) any { return fmt.Sprintf("the %s %q", t.Kind, t.Node) })
	})
}

// erase does nothing: a task has no values.
func (taskTable) erase(*store.Change, *casefile.Case, string) {}

func taskRows(c *casefile.Case) []store.Task {
	var tasks []store.Task
	add := func(kind, node, group string, execution int, assignee string) {
		tasks = append(tasks, store.Task{
			Ref: Ref(c), Kind: kind, Node: node, Group: group, Execution: execution, Assignee: assignee,
		})
	}
	var offers []enact.Offer
	var choices []enact.Choice
	if c.Driver == casefile.Server { // an engine's activity is a task only once the engine has started it
		offers, choices = c.Offers()
	}
	for _, offer := range offers {
		add(store.ActivityTask, offer.Activity, c.Process.Activity(offer.Activity).Group, 0, "")
	}
	var gateways []string
	for _, choice := range choices {
		if !slices.Contains(gateways, choice.Gateway) {
			gateways = append(gateways, choice.Gateway)
			add(store.ChoiceTask, choice.Gateway, choice.Group, 0, "")
		}
	}
	for _, s := range c.Run.Running() {
		add(store.ActivityTask, s.Node(), s.Activity().Group, s.Number, c.ExecutionOf(s).Assignee)
	}
	for _, activity := range c.Barred() {
		add(store.BarredTask, activity, c.Process.Activity(activity).Group, 0, "")
	}
	for _, e := range c.Unconfirmed() {
		add(store.ConfirmationTask, e.Node(), e.Activity().Group, e.Number, "")
	}
	if len(c.Queue) > 0 {
		due := c.Queue[0]
		add(store.CompensationTask, due.Node(), due.Activity().Group, due.Number, "")
	}
	return tasks
}
