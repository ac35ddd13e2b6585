package temporal

import (
	"encoding/json"
	"slices"
	"strconv"

	"go.temporal.io/sdk/workflow"
)

// call is one start of an activity or a child workflow. With all its attempts, it is one execution in Backstitch.
type call struct {
	ctx       workflow.Context
	kind      kind
	id        string
	activity  string
	item      string
	isNamed   bool
	arguments json.RawMessage
	// args are nil if they cannot be encoded, as a local activity's need not be.
	args []*value

	isGranted   bool
	isWithdrawn bool
	// future is nil until the work has been started.
	future workflow.Future
}

func (r *run) newCall(ctx workflow.Context, k kind, activity string, args []any) *call {
	r.requireConsent(ctx)
	r.collect(ctx)
	r.calls++
	c := &call{ctx: ctx, kind: k, activity: activity, id: executionID(r.RunID, k, strconv.Itoa(r.calls))}
	item, _ := ctx.Value(itemContext{}).(string)
	c.item = asName(item)

	var err error
	switch c.args, err = r.valuesOf(ctx, args); {
	case err != nil: // nothing can show that a later call is the same
		c.arguments = toJSON([]json.RawMessage{digestOf(toJSON(c.id))})
	case item != "":
		c.arguments = asArguments(asJSONList(c.args))
	default:
		c.arguments = r.Document.beside(c.args)
	}
	r.open = append(r.open, c)
	return c
}

func (c *call) about() eventData {
	return eventData{Activity: c.activity, Execution: c.id, Item: c.item}
}

// argsAsGiven returns the arguments that the call was made with. The workflow
// may have changed what they point to while Backstitch was being asked.
func (r *run) argsAsGiven(ctx workflow.Context, c *call, args []any) []any {
	now, err := r.valuesOf(ctx, args)
	if c.args == nil || (err == nil && fingerprint(toJSON(now)) == fingerprint(toJSON(c.args))) {
		return args
	}
	return raws(c.args)
}

// withdraw ends a call that was never started.
func (r *run) withdraw(c *call) {
	if !c.isWithdrawn {
		r.close(c)
	}
	if c.isWithdrawn = true; c.isGranted {
		c.isGranted = false
		data := c.about()
		data.Reason, data.WillRetry = "The workflow gave it up before it began.", true
		r.send(event{Type: activityAborted, Data: data}, nil)
	}
}

func (r *run) close(c *call) {
	r.open = slices.DeleteFunc(r.open, func(other *call) bool { return other == c })
	r.Position.Calls++
}
