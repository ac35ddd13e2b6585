package projection

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// itemTasks are the tasks for single rows and instances. A case may have thousands,
// so they are noted without making their rows, and only those that change are written.
type itemTasks struct {
	offered []enact.RowsOnOffer
	// executions and stirs count what only ever grows.
	executions, stirs int
}

func itemTasksOf(c *casefile.Case) itemTasks {
	tasks := itemTasks{executions: len(c.Executions), stirs: len(c.Run.Items().Stirs())}
	if c.Status() == casefile.Active {
		tasks.offered = c.Run.Items().OnOffer()
	}
	return tasks
}

// since returns the rows of the tasks that have gone since an earlier moment, and of those that have come.
func (now itemTasks) since(was itemTasks, c *casefile.Case) (dropped, added []store.Task) {
	var activities []string
	for _, offer := range slices.Concat(was.offered, now.offered) {
		if !slices.Contains(activities, offer.Activity) {
			activities = append(activities, offer.Activity)
			come, gone := now.offerOf(offer.Activity).Since(was.offerOf(offer.Activity))
			added = append(added, offeredRows(c, offer.Activity, come)...)
			dropped = append(dropped, offeredRows(c, offer.Activity, gone)...)
		}
	}
	var changed []*casefile.Execution
	for _, s := range c.Run.Items().Stirs()[was.stirs:] {
		if s.Number <= was.executions && !s.IsCall() {
			changed = append(changed, c.ExecutionOf(s))
		}
	}
	slices.SortFunc(changed, func(a, b *casefile.Execution) int { return a.Number - b.Number })
	changed = slices.Compact(changed)
	for _, e := range changed {
		dropped = append(dropped, taskOf(c, store.ActivityTask, e, ""))
	}
	for _, e := range append(changed, c.Executions[was.executions:]...) {
		if e.State == recovery.Started && e.Item() != "" && !e.IsCall() {
			added = append(added, taskOf(c, store.ActivityTask, e, e.Assignee))
		}
	}
	return dropped, added
}

func (now itemTasks) offerOf(activity string) enact.RowsOnOffer {
	for _, offer := range now.offered {
		if offer.Activity == activity {
			return offer
		}
	}
	return enact.RowsOnOffer{}
}

func offeredRows(c *casefile.Case, activity string, rows []enact.Row) (tasks []store.Task) {
	for _, row := range rows {
		tasks = append(tasks, store.Task{
			Ref: Ref(c), Kind: store.ActivityTask, Node: activity, Item: row.Item, Place: row.Position,
			Group: c.Process.Activity(activity).Group,
		})
	}
	return tasks
}
