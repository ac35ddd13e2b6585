package casefile

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// HookType says what an engine reports.
type HookType string

// The types of hook.
const (
	HookCaseStarted   HookType = "case.started"
	HookStarted       HookType = "activity.started"
	HookCommitted     HookType = "activity.committed"
	HookAborted       HookType = "activity.aborted"
	HookCompensated   HookType = "activity.compensated"
	HookFieldsChanged HookType = "fields.changed"
	HookCaseResumed   HookType = "case.resumed"
	HookCaseCompleted HookType = "case.completed"
	HookCaseCancelled HookType = "case.cancelled"
)

const maxReportedFields = 5000

// Hook is the outline of what an engine reports.
type Hook struct {
	Source string   `json:"source"`
	ID     string   `json:"id"`
	Type   HookType `json:"type"`
	// Seq is its number among the engine's events for this case, or 0.
	Seq int `json:"caseseq,omitempty"`

	Activity string `json:"activity,omitempty"`
	// Execution is the engine's own id for one run of the activity.
	Execution string `json:"execution,omitempty"`
	// Reads are nil if they are not reported.
	Reads []string `json:"reads,omitzero"`

	Code          string   `json:"code,omitempty"`
	Suspects      []string `json:"suspects,omitempty"`
	EffectUnknown bool     `json:"effect_unknown,omitempty"`
	WillRetry     bool     `json:"will_retry,omitempty"`

	Result  Result  `json:"result,omitempty"`
	Plan    int     `json:"plan,omitempty"`
	Replays Replays `json:"replays,omitempty"`
}

// Action is what an engine is to do with an activity that it is about to run.
type Action string

// The actions.
const (
	Run   Action = "run"
	Reuse Action = "reuse" // skip it, and take the recorded outputs
	Wait  Action = "wait"  // ask again later
)

// Reply is the answer to a hook.
type Reply struct {
	Hook Hook
	// Held says that the hook came early, and waits for those before it.
	Held      bool
	Action    Action
	Execution *Execution
	// Values are the inputs to run with, or the outputs to reuse.
	Values     versioning.Values
	Incident   *Incident
	Deviations []string
	// Note says why the hook must wait or changed nothing.
	Note string
}

// IsFinal reports whether the hook gets this reply for good, however often it comes again.
func (r Reply) IsFinal() bool { return !r.Held && r.Action != Wait }

// Follow begins a case that an engine drives. Its start values come with its hooks.
func (c *Case) Follow(identity Identity) error {
	var f faults
	if checkName("subject", identity.Key, &f); f.err() != nil {
		return f.err()
	}
	c.emit(&caseStarted{identity}, Payload{})
	return nil
}

// Receive records what an engine reports, with its values and its reason. The
// first reply is the hook's own. Any others are for the hooks that were held for it.
func (c *Case) Receive(h Hook, input Input, reason string) ([]Reply, error) {
	if c.Driver != Engine {
		return nil, problem.New(problem.WrongDriver, "The case %q is driven by this server, so it takes no events from an engine.", c.Key)
	}
	if err := c.refuseIfErased(); err != nil {
		return nil, err
	}
	payload, err := c.checkHook(h, input, reason)
	if err != nil {
		return nil, err
	}
	if h.Seq > c.counted+1 {
		return c.hold(h, payload)
	}
	reply, err := c.handle(h, payload)
	if err != nil {
		return nil, err
	}
	return append([]Reply{reply}, c.count(h.Seq)...), nil
}

func (c *Case) handle(h Hook, payload Payload) (reply Reply, err error) {
	if len(c.Versions) == 0 && h.Type != HookCaseStarted {
		c.emit(&startValuesSet{Implied: true}, Payload{})
	}
	noted := len(c.Deviations)
	switch h.Type {
	case HookCaseStarted:
		reply = c.hookCaseStarted(payload)
	case HookStarted:
		reply, err = c.hookStarted(h)
	case HookCommitted:
		reply, err = c.hookCommitted(h, payload.Values)
	case HookAborted:
		reply, err = c.hookAborted(h, payload.Note)
	case HookCompensated:
		reply, err = c.hookCompensated(h, payload.Note)
	case HookFieldsChanged:
		err = c.set(&fieldsChanged{By: "a change from outside"}, payload.Values)
	case HookCaseResumed:
		reply, err = c.hookResumed(h)
	case HookCaseCompleted:
		reply = c.hookCompleted()
	case HookCaseCancelled:
		reply = c.hookCancelled()
	}
	if err == nil {
		c.advance()
	}
	reply.Hook = h
	for _, d := range c.Deviations[noted:] {
		reply.Deviations = append(reply.Deviations, d.What)
	}
	return reply, err
}

// checkHook refuses only what cannot be recorded. What does not fit the definition is a deviation.
func (c *Case) checkHook(h Hook, input Input, reason string) (Payload, error) {
	var f faults
	switch h.Type {
	case HookStarted, HookCommitted, HookAborted:
		if h.Activity == "" {
			f.add(problem.InvalidRequest, "activity", "A %s event needs data.activity.", h.Type)
		}
	case HookCompensated:
		if h.Execution == "" || (h.Result != "" && h.Result != Done && h.Result != Failed) {
			f.add(problem.InvalidRequest, "execution", "A %s event needs data.execution, and its result is done or failed.", h.Type)
		}
	case HookCaseResumed:
		if h.Replays != ReplaysAll && h.Replays != ReplaysFromPoint && h.Replays != ReplaysNone {
			f.add(problem.InvalidRequest, "replays", "A %s event needs data.replays: all, from_point or none.", h.Type)
		}
	case HookCaseStarted, HookFieldsChanged, HookCaseCompleted, HookCaseCancelled:
	default:
		f.add(problem.InvalidRequest, "type", "There is no type of event %.80q.", "backstitch."+h.Type)
	}
	checkName("activity", h.Activity, &f)
	checkName("execution", h.Execution, &f)
	checkName("code", h.Code, &f)
	checkName("actor", c.stamp.OnBehalfOf, &f)
	checkNote("reason", reason, "", &f)
	if max(len(h.Reads), len(h.Suspects), len(input)) > maxReportedFields {
		return Payload{}, problem.New(problem.LimitExceeded, "The event is over the limit of 5,000 fields.")
	}
	for _, key := range slices.Concat(h.Reads, h.Suspects) {
		checkName("field name", key, &f)
	}
	return Payload{Values: c.engineValues(input, &f), Note: reason}, f.err()
}

// engineValues keeps a field that the definition lacks as json, and drops a
// derived one, which an engine may well compute for itself.
func (c *Case) engineValues(input Input, f *faults) versioning.Values {
	values := make(versioning.Values, len(input))
	for _, key := range c.Process.Schema().Stored(slices.Sorted(maps.Keys(input))) {
		checkName("field name", key, f)
		field, _ := c.Process.Schema().Field(key)
		values[key] = decodeValue(field, input[key], f)
	}
	return values
}

// Deviation is something that an engine did and that its definition does not allow for.
type Deviation struct {
	Execution int    `json:"execution,omitempty"`
	What      string `json:"what"`
}

func (c *Case) deviate(e *Execution, format string, args ...any) {
	d := &Deviation{What: fmt.Sprintf(format, args...)}
	if e != nil {
		d.Execution = e.Number
	}
	c.emit(d, Payload{})
}

// Type implements [Fact].
func (*Deviation) Type() string { return "deviation.noted" }

func (d *Deviation) apply(c *Case, _ Event) error {
	c.Deviations = append(c.Deviations, *d)
	return nil
}
