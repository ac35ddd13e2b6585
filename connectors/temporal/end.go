package temporal

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// callFailure is an error that the workflow's code has been given.
type callFailure struct {
	execution string
	err       error
}

// end tells Backstitch what the workflow's code has returned, and waits until all has been sent.
func (r *run) end(ctx workflow.Context, err error) {
	r.collect(ctx)
	r.hasReturned = true
	for _, c := range slices.Clone(r.open) {
		if c.future == nil {
			r.withdraw(c)
		}
	}
	isSent := func() bool { return len(r.outbox) == 0 }
	continued, isContinued := errors.AsType[*workflow.ContinueAsNewError](err)
	if err == nil || isContinued {
		await(ctx, func() bool { return r.unsettled == 0 && isSent() })
	}

	switch {
	case isContinued && continued.WorkflowType.Name == r.connector.WorkflowType:
		r.passOn(ctx, continued)
		return
	case isContinued:
		r.noteRepeated(continued.WorkflowType.Name)
		r.send(event{Type: caseCompleted}, nil)
	case err == nil:
		r.send(event{Type: caseCompleted}, nil)
	case temporal.IsCanceledError(err) && ctx.Err() != nil, willRetry(r.info, err):
		r.send(event{Type: caseCancelled}, nil)
	default:
		r.send(event{Type: caseFailed, Data: eventData{Reason: reasonOf(err), Code: codeOf(err), Execution: r.causeOf(err)}}, nil)
	}
	await(ctx, isSent)

	// Its sender would have been told that the workflow had ended, had the run not stayed open for the reports.
	unseen := slices.IndexFunc(r.Inbox, func(m message) bool { return len(m.Executions) == 0 })
	if unseen >= 0 && (err == nil || isContinued) {
		reason := fmt.Sprintf("The workflow returned before it was given %q.", r.Inbox[unseen].Name)
		r.send(event{Type: caseFailed, Data: eventData{Reason: reason}}, nil)
		await(ctx, isSent)
	}
}

func (r *run) passOn(ctx workflow.Context, continued *workflow.ContinueAsNewError) {
	if continued.Header.GetFields() == nil {
		continued.Header = &common.Header{Fields: map[string]*common.Payload{}}
	}
	continued.Header.Fields[continuedHeader] = r.encode(ctx, r.progress).GetPayloads()[0]
}

// causeOf returns the execution of whose failure the workflow has died, if there is one.
func (r *run) causeOf(err error) string {
	for _, isCause := range []func(error) bool{
		func(cause error) bool { return errors.Is(err, cause) },
		func(cause error) bool { return strings.Contains(err.Error(), cause.Error()) }, // as after %v
	} {
		for _, f := range slices.Backward(r.failures) {
			if isCause(f.err) {
				return f.execution
			}
		}
	}
	return ""
}
