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
	dropped, added := itemTasksOf(d.c).since(d.was.itemTasks, d.c)
	change.DropTasks = append(change.DropTasks, dropped...)
	for _, task := range added {
		task.Since = d.now
		change.AddTasks = append(change.AddTasks, task)
	}
}

func (taskTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Task) []string {
		for i := range stored {
			stored[i].Since = store.Time{} // which the log does not say
		}
		_, ofItems := itemTasksOf(c).since(itemTasks{}, c)
		label := func(t store.Task) any { return fmt.Sprintf("the %s %q", t.Kind, t.Node) }
		return compare(stored, append(taskRows(c), ofItems...), label)
	})
}

// erase does nothing: a task has no values.
func (taskTable) erase(*store.Change, *casefile.Case, string) {}

// taskRows leaves out the [itemTasks].
func taskRows(c *casefile.Case) []store.Task {
	var tasks []store.Task
	add := func(kind, node, group string) {
		tasks = append(tasks, store.Task{Ref: Ref(c), Kind: kind, Node: node, Group: group})
	}
	var offers []enact.Offer
	var choices []enact.Choice
	if c.Driver == casefile.Server { // an engine's activity is a task only once the engine has started it
		offers, choices = c.Offers()
	}
	for _, offer := range offers {
		if n := c.Process.Node(offer.Activity); n.Rows == nil {
			add(store.ActivityTask, n.Key, n.Activity.Group)
		}
	}
	var gateways []string
	for _, choice := range choices {
		if !slices.Contains(gateways, choice.Gateway) {
			gateways = append(gateways, choice.Gateway)
			add(store.ChoiceTask, choice.Gateway, choice.Group)
		}
	}
	for _, s := range c.Run.Items().Running("") {
		if e := c.ExecutionOf(s); !s.IsCall() {
			tasks = append(tasks, taskOf(c, store.ActivityTask, e, e.Assignee))
		}
	}
	for _, activity := range c.Barred() {
		add(store.BarredTask, activity, c.Process.Activity(activity).Group)
	}
	for _, e := range c.Unconfirmed() {
		tasks = append(tasks, taskOf(c, store.ConfirmationTask, e, ""))
	}
	if due := c.Clearances.Due(); due != nil && (!due.IsCall() || due.Compensation.Result == casefile.Failed) { // else its child sees to it
		tasks = append(tasks, taskOf(c, store.CompensationTask, due, ""))
	}
	return tasks
}

func taskOf(c *casefile.Case, kind string, e *casefile.Execution, assignee string) store.Task {
	return store.Task{
		Ref: Ref(c), Kind: kind, Node: e.Node(), Item: e.Item(), Group: e.Activity().Group, Execution: e.Number, Assignee: assignee,
	}
}
