package casefile_test

import (
	"maps"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// lists are the rows of one case, as a store would have them after each of its changes.
type lists struct {
	// assignees has the tasks, each with only what finds it.
	assignees map[store.Task]string
	incidents map[int]store.Incident
	outcomes  map[int]string
}

// listsOf works them out from the case as it stands.
func listsOf(t failer, c *casefile.Case) lists {
	l := lists{map[store.Task]string{}, map[int]store.Incident{}, map[int]string{}}
	l.apply(t, projection.Baseline{}.ChangeTo(c, store.At(noon)))
	return l
}

// fold writes only what an event changes, as a command does.
func (l lists) fold(t failer, c *casefile.Case, e casefile.Event) {
	was := projection.BaselineOf(c)
	ok(t, c.Fold(e))
	l.apply(t, was.ChangeTo(c, store.At(noon)))
}

func (l lists) apply(t failer, change *store.Change) {
	key := func(task store.Task) store.Task {
		return store.Task{Kind: task.Kind, Node: task.Node, Item: task.Item, Execution: task.Execution, Place: task.Place}
	}
	if change.Move != nil {
		maps.DeleteFunc(l.assignees, func(task store.Task, _ string) bool { return task.Kind == store.ActivityTask && task.Item != "" })
	}
	for _, task := range change.DropTasks {
		delete(l.assignees, key(task))
	}
	for _, task := range change.AddTasks {
		if _, twice := l.assignees[key(task)]; twice {
			t.Fatalf("the task %+v is added twice", task)
		}
		l.assignees[key(task)] = task.Assignee
	}
	for _, in := range change.Incidents {
		l.incidents[in.Number] = in
	}
	for _, precedent := range change.Precedents {
		l.outcomes[precedent.Incident] = precedent.Outcome
	}
}
