package engine

import (
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// name lets the engine call an execution by an id. Once it has committed, it keeps the one that it ran under.
func (f *Follower) name(e *casefile.Execution, id string) {
	if id == "" {
		return
	}
	if f.byID == nil {
		f.byID = map[string]*casefile.Execution{}
	}
	f.byID[id] = e
	if e.EngineID == "" || e.State == recovery.Started {
		e.EngineID = id
	}
}

// checkID refuses an event whose id stands for an execution of another activity than the one that it names.
func (f *Follower) checkID(event Event) error {
	known := f.byID[event.Execution]
	if known != nil && known.Item() != "" && known.Item() != event.Item {
		return problem.InField(problem.InvalidRequest, "item",
			"The execution %q is for the item %q, not for %q.", event.Execution, known.Item(), event.Item)
	}
	if known == nil || event.Activity == "" || known.Node() == event.Activity {
		return nil
	}
	if handler := f.c.Process.Activity(event.Activity); event.Type == ActivityCompensated &&
		handler != nil && handler.Compensates == known.Node() {
		return nil
	}
	return problem.InField(problem.InvalidRequest, "execution",
		"The execution %q is one of %s, not of %q.", event.Execution, known.Title(), event.Activity)
}

// byIDOrNumber finds the execution that a compensation is about. The server's own number
// counts only for one that has no id from the engine, such as one that a person started here.
func (f *Follower) byIDOrNumber(event Event) *casefile.Execution {
	if e := f.byID[event.Execution]; e != nil {
		return e
	}
	n, err := strconv.Atoi(event.Execution)
	if err != nil || strconv.Itoa(n) != event.Execution {
		return nil
	}
	e, err := f.c.Execution(n)
	if err != nil || e.EngineID != "" {
		return nil
	}
	return e
}

// running returns the started execution that an event is about, or nil.
func (f *Follower) running(event Event) *casefile.Execution {
	if e := f.byID[event.Execution]; e != nil && e.State == recovery.Started {
		return e
	}
	for _, s := range f.c.Run.Running() {
		e := f.c.ExecutionOf(s)
		if workOf(s) == event.work() && (event.Execution == "" || e.EngineID == "") {
			return e
		}
	}
	return nil
}
