package engine

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// EventType says what an engine reports.
type EventType string

// The types of event.
const (
	CaseStarted         EventType = "case.started"
	ActivityStarted     EventType = "activity.started"
	ActivityCommitted   EventType = "activity.committed"
	ActivityAborted     EventType = "activity.aborted"
	ActivityCompensated EventType = "activity.compensated"
	FieldsChanged       EventType = "fields.changed"
	CaseResumed         EventType = "case.resumed"
	CaseCompleted       EventType = "case.completed"
	CaseCancelled       EventType = "case.cancelled"
)

const maxReportedFields = 5000

// Event is what an engine reports, without its values and its reason.
type Event struct {
	Source string    `json:"source"`
	ID     string    `json:"id"`
	Type   EventType `json:"type"`
	// Seq is its number among the engine's events for this case, or 0.
	Seq int `json:"caseseq,omitempty"`

	Activity string `json:"activity,omitempty"`
	// Execution is the engine's own id for one run of the activity.
	Execution string `json:"execution,omitempty"`
	// Item names one instance of a multi-instance activity.
	Item string `json:"item,omitempty"`
	// Arguments is the JSON that it is given beside the document. It is stored with the values.
	Arguments string `json:"-"`
	// Reads are nil if they are not reported.
	Reads []string `json:"reads,omitzero"`

	Code          string   `json:"code,omitempty"`
	Suspects      []string `json:"suspects,omitempty"`
	EffectUnknown bool     `json:"effect_unknown,omitempty"`
	WillRetry     bool     `json:"will_retry,omitempty"`

	Result  casefile.Result `json:"result,omitempty"`
	Plan    int             `json:"plan,omitempty"`
	Replays Replays         `json:"replays,omitempty"`
	// IfChanged says that the engine asks before every activity, and takes compensations in mid-run.
	IfChanged bool `json:"if_changed,omitempty"`
}

// Action is what an engine is to do with an activity that it is about to run.
type Action string

// The actions.
const (
	Run   Action = "run"
	Reuse Action = "reuse" // skip it, and take the recorded outputs
	Wait  Action = "wait"  // ask again later
)

// Reply is the answer to an event.
type Reply struct {
	Event Event
	// Early says that the event overtook others, and is held until they have come.
	Early     bool
	Action    Action
	Execution *casefile.Execution
	// Values are the inputs to run with, or the outputs to reuse.
	Values     versioning.Values
	Incident   *casefile.Incident
	Deviations []string
	// Note says why the event must wait or changed nothing.
	Note string
}

// IsFinal reports whether the event gets this reply for good, however often it comes again.
func (r Reply) IsFinal() bool { return !r.Early && r.Action != Wait }

// Begin begins a case that an engine drives. Its start values come with its events.
func (f *Follower) Begin(identity casefile.Identity) error {
	check := f.c.Checker()
	check.Name("subject", identity.Key)
	if err := check.Err(); err != nil {
		return err
	}
	f.c.Emit(&casefile.CaseStarted{Identity: identity}, casefile.Payload{})
	return nil
}

// Receive records what an engine reports, with its values and its reason. The
// first reply is the event's own. Any others are for the events that were held for it.
func (f *Follower) Receive(event Event, input casefile.Input, reason string) ([]Reply, error) {
	if f.c.Driver != casefile.Engine {
		return nil, problem.New(problem.WrongDriver,
			"The case %q is driven by this server, so it takes no events from an engine.", f.c.Key)
	}
	if f.c.IsErased() {
		return nil, f.c.RefuseIfCancelled()
	}
	payload, err := f.check(event, input, reason)
	if err != nil {
		return nil, err
	}
	if event.Seq > f.order.counted+1 {
		return f.hold(event, payload)
	}
	reply, err := f.handle(event, payload)
	if err != nil {
		return nil, err
	}
	return append([]Reply{reply}, f.count(event.Seq)...), nil
}

func (f *Follower) handle(event Event, payload casefile.Payload) (Reply, error) {
	event.Arguments = payload.Arguments
	if known := f.byID[event.Execution]; known != nil && event.Item == "" {
		event.Item = known.Item()
	}
	if err := cmp.Or(f.checkID(event), f.requireItem(event)); err != nil {
		return Reply{}, err
	}
	payload.Values = f.spread(event, payload.Values)
	if len(f.c.Versions.All) == 0 && event.Type != CaseStarted {
		f.c.Emit(&casefile.CaseOpened{Implied: true}, casefile.Payload{})
	}
	noted := len(f.Deviations)
	reply, err := f.dispatch(event, payload)
	if err != nil {
		return Reply{}, err
	}
	f.c.Advance()
	reply.Event = event
	for _, d := range f.Deviations[noted:] {
		reply.Deviations = append(reply.Deviations, d.What)
	}
	return reply, nil
}

func (f *Follower) dispatch(event Event, payload casefile.Payload) (Reply, error) {
	switch event.Type {
	case CaseStarted:
		return f.caseStarted(event, payload.Values), nil
	case ActivityStarted:
		return f.started(event)
	case ActivityCommitted:
		return f.committed(event, payload.Values)
	case ActivityAborted:
		return f.aborted(event, payload.Note)
	case ActivityCompensated:
		return f.compensated(event, payload.Note)
	case FieldsChanged:
		change := &casefile.FieldsChanged{By: "a change from outside"}
		return Reply{}, f.c.Write(change, casefile.Payload{Values: payload.Values})
	case CaseResumed:
		return f.resumed(event)
	case CaseCompleted:
		return f.completed(), nil
	default:
		return f.cancelled(), nil
	}
}

// check refuses only what cannot be recorded. What does not fit the definition is a deviation.
func (f *Follower) check(event Event, input casefile.Input, reason string) (casefile.Payload, error) {
	if max(len(event.Reads), len(event.Suspects), len(input)) > maxReportedFields {
		return casefile.Payload{}, problem.New(problem.LimitExceeded, "The event is over the limit of 5,000 fields.")
	}
	check := f.c.Checker()
	event.checkShape(check)
	check.Name("actor", f.c.Log.Stamp.OnBehalfOf)
	check.Note("reason", reason)

	// A field that the definition lacks is kept as json. A derived one, which an engine may well compute, is dropped.
	schema := f.c.Process.Schema()
	values := make(versioning.Values, len(input))
	for _, key := range schema.Stored(slices.Sorted(maps.Keys(input))) {
		check.Name("field name", key)
		field, _ := schema.Field(key)
		normal, err := schema.Normal(key)
		if p, isOfTable := schema.Path(key); isOfTable && key != p.Table.Key && (!p.IsCell() || p.IsRowKey() || err != nil) {
			check.Add(problem.InvalidValue, key, "%.80q is not a cell. Give the table “%s”, or cells of it.", key, p.Table.Title())
			continue
		}
		values[normal] = check.Value(field, input[key])
	}
	payload := casefile.Payload{Values: values, Note: reason}
	if event.Arguments != "" {
		payload.Arguments = check.Value(versioning.Field{Key: "arguments", Type: versioning.JSON}, []byte(event.Arguments)).String()
	}
	return payload, check.Err()
}

func (e Event) checkShape(check *casefile.Checker) {
	switch e.Type {
	case ActivityStarted, ActivityCommitted, ActivityAborted:
		if e.Activity == "" {
			check.Add(problem.InvalidRequest, "activity", "A %s event needs data.activity.", e.Type)
		}
	case ActivityCompensated:
		if e.Execution == "" || (e.Result != "" && e.Result != casefile.Done && e.Result != casefile.Failed) {
			check.Add(problem.InvalidRequest, "execution",
				"A %s event needs data.execution, and its result is done or failed.", e.Type)
		}
	case CaseResumed:
		if e.Replays != ReplaysAll && e.Replays != ReplaysFromPoint && e.Replays != ReplaysNone {
			check.Add(problem.InvalidRequest, "replays", "A %s event needs data.replays: all, from_point or none.", e.Type)
		}
	case CaseStarted, FieldsChanged, CaseCompleted, CaseCancelled:
	default:
		check.Add(problem.InvalidRequest, "type", "There is no type of event %.80q.", "backstitch."+e.Type)
	}
	check.Name("activity", e.Activity)
	check.Name("execution", e.Execution)
	check.Name("item", e.Item)
	check.Name("code", e.Code)
	for _, key := range slices.Concat(e.Reads, e.Suspects) {
		check.Name("field name", key)
	}
}
