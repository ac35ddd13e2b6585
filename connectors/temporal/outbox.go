package temporal

import (
	"go.temporal.io/sdk/workflow"
)

// Temporal takes 2 MiB as an activity's input or result.
const (
	maxBatchBytes  = 1900 << 10
	maxValueBytes  = 1800 << 10
	maxBatchEvents = 100
)

// letter is an event that has yet to be answered.
type letter struct {
	event event
	size  int
	// then, if it is set, is given the reply. It must not block.
	then func(reply)
}

// send queues an event and does not wait. The queue keeps the order, so Backstitch
// has every result that the workflow has seen before it is asked about the next call.
func (r *run) send(e event, then func(reply)) {
	e.Data.Run = r.Name
	r.outbox = append(r.outbox, &letter{event: e, size: len(toJSON(e)), then: then})
}

// sendCommit queues the commit of a result.
func (r *run) sendCommit(e event, result *value) {
	outputs := result.asFields(resultField(e.Data.Activity))
	r.Document.write(outputs)
	e.Type, e.Result = activityCommitted, result
	if len(toJSON(result)) > maxValueBytes {
		e.Result, e.Data.Outputs = nil, outputs.within(maxValueBytes)
	}
	r.send(e, nil)
}

// sendAll empties the queue for as long as the run lasts, with one activity for all that has gathered.
func (r *run) sendAll(ctx workflow.Context) {
	for {
		await(ctx, func() bool { return len(r.outbox) > 0 })
		next, size := batch{RunID: r.RunID, Key: r.Key}, 0
		for _, l := range r.outbox[:min(len(r.outbox), maxBatchEvents)] {
			if size += l.size; size > maxBatchBytes && len(next.Events) > 0 {
				break
			}
			next.Events = append(next.Events, l.event)
		}

		var sent receipt
		r.execute(ctx, sendActivity, &sent, next)
		r.Key = sent.Key
		for _, reply := range sent.Replies {
			if then := r.outbox[0].then; then != nil {
				then(reply)
			}
			r.outbox = r.outbox[1:]
		}
	}
}
