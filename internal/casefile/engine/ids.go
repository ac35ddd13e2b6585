package engine

import (
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// ids are the names by which the engine knows executions. One that is reused has one for each run.
type ids struct {
	c    *casefile.Case
	byID map[string]*casefile.Execution
}

// find returns the execution that has an id, or nil.
func (d *ids) find(id string) *casefile.Execution { return d.byID[id] }

// name lets the engine call an execution by an id. Once it has committed, it keeps the one that it ran under.
func (d *ids) name(e *casefile.Execution, id string) {
	if id == "" {
		return
	}
	if d.byID == nil {
		d.byID = map[string]*casefile.Execution{}
	}
	d.byID[id] = e
	if e.EngineID == "" || e.State == recovery.Started {
		e.EngineID = id
	}
}

// check refuses an event whose id stands for an execution of another activity than the one that it names.
func (d *ids) check(event Event) error {
	known := d.byID[event.Execution]
	if known != nil && known.Item() != "" && known.Item() != event.Item {
		return problem.InField(problem.InvalidRequest, "item",
			"The execution %q is for the item %q, not for %q.", event.Execution, known.Item(), event.Item)
	}
	if known == nil || event.Activity == "" || known.Node() == event.Activity {
		return nil
	}
	if handler := d.c.Process.Activity(event.Activity); event.Type == ActivityCompensated &&
		handler != nil && handler.Compensates == known.Node() {
		return nil
	}
	return problem.InField(problem.InvalidRequest, "execution",
		"The execution %q is one of %s, not of %q.", event.Execution, known.Title(), event.Activity)
}

// byIDOrNumber finds the execution that a compensation is about. The server's own number
// counts only for one that has no id from the engine, such as one that a person started here.
func (d *ids) byIDOrNumber(event Event) *casefile.Execution {
	if e := d.byID[event.Execution]; e != nil {
		return e
	}
	n, err := strconv.Atoi(event.Execution)
	if err != nil || strconv.Itoa(n) != event.Execution {
		return nil
	}
	e, err := d.c.Execution(n)
	if err != nil || e.EngineID != "" {
		return nil
	}
	return e
}

// running returns the started execution that an event is about, or nil.
func (d *ids) running(event Event) *casefile.Execution {
	if e := d.byID[event.Execution]; e != nil && e.State == recovery.Started {
		return e
	}
	for _, s := range d.c.Run.Items().Running(event.Item) {
		e := d.c.ExecutionOf(s)
		if workOf(s) == event.work() && (event.Execution == "" || e.EngineID == "") {
			return e
		}
	}
	return nil
}
