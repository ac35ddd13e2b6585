package temporal

import (
	"time"

	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	firstWait   = 250 * time.Millisecond
	longestWait = 10 * time.Minute
)

// ask returns when Backstitch lets a call run or has its result, or with an error. Unless it is to run, it has then ended.
func (r *run) ask(ctx workflow.Context, c *call) (reply, error) {
	answered, err := r.askUntilAnswered(ctx, c)
	// A message that came before this call ended the first time must do so again.
	await(ctx, func() bool { return !r.isMessageDue() || ctx.Err() != nil })
	await(ctx, func() bool { return !r.hasReturned })
	switch {
	case err != nil || ctx.Err() != nil:
		r.withdraw(c)
		return reply{}, ctx.Err()
	case answered.Refusal != nil:
		err = temporal.NewNonRetryableApplicationError(answered.Refusal.Error(), refusedError, nil)
	case answered.Action == actionRun:
		interceptor.WorkflowHeader(ctx)[ticketHeader] = r.ticketFor(c, answered).asHeader()
		return answered, nil
	case answered.Failure != nil:
		err = r.connector.decodeFailure(r.info.WorkflowExecution.ID, answered.Failure)
		r.failures = append(r.failures, callFailure{c.id, err})
	default:
		r.Document.write(answered.Result.asFields(resultField(c.activity)))
	}
	r.close(c)
	return answered, err
}

func (r *run) askUntilAnswered(ctx workflow.Context, c *call) (reply, error) {
	r.Items.name(r.open)
	data := c.about()
	data.Arguments = c.arguments
	if c.item == "" && r.Cancelled[c.activity] { // or it would be taken for a retry, and get that call's key
		data.EffectKey = c.id
		delete(r.Cancelled, c.activity)
	}
	answered, err := r.announce(ctx, data, func() {
		c.isGranted = true
		if c.isWithdrawn {
			r.withdraw(c)
		}
	})
	if answered.Refusal != nil && answered.Refusal.Code == "item_required" && c.item == "" {
		r.Items[c.activity].HasItems, c.isNamed = true, false
		return r.askUntilAnswered(ctx, c)
	}
	return answered, err
}

// announce sends a start for as long as Backstitch says to wait. Waiting on a timer spends none of the
// work's attempts or timeouts. If the answer is run, granted is called, even after a cancellation.
func (r *run) announce(ctx workflow.Context, data eventData, granted func()) (reply, error) {
	for delay := firstWait; ; delay = min(2*delay, longestWait) {
		await(ctx, func() bool { return !r.hasReturned })
		var answered reply
		arrived, settable := workflow.NewFuture(ctx)
		r.send(event{Type: activityStarted, Data: data}, func(got reply) {
			if answered = got; got.Action == actionRun {
				granted()
			}
			settable.SetValue(nil)
		})
		workflow.NewSelector(ctx).
			AddFuture(arrived, func(workflow.Future) {}).
			AddReceive(ctx.Done(), func(workflow.ReceiveChannel, bool) {}).
			Select(ctx)
		if ctx.Err() != nil || answered.Action != actionWait {
			return answered, ctx.Err()
		}
		if err := workflow.Sleep(markedAsOwn(ctx), delay); err != nil {
			return reply{}, err
		}
	}
}
