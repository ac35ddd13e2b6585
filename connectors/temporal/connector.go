// Package temporal connects Temporal workflows to Backstitch. A worker asks before each activity and reports
// how it ended, so a workflow that is reset after a recovery runs only the activities that the plan redoes.
package temporal

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
)

// Connector ties the workflows of one type to the cases of one definition. A workflow's id is its case's key,
// its argument holds the start values, and an activity's type is its key in the definition.
type Connector struct {
	URL        string // Backstitch's address
	Token      string // a token with the engine role
	Definition string // the definition's key

	Client       client.Client
	Namespace    string // the Client's namespace, if it is not "default"
	WorkflowType string // workflows of other types are left alone

	Compensations map[string]Compensation // by activity
	HTTPClient    *http.Client            // optional
}

// A Compensation undoes the effect of an execution. An error marks it as failed, for an operator to retry or waive.
type Compensation func(context.Context, Undo) error

// Undo is the execution that a compensation is to undo.
type Undo struct {
	CaseKey   string          `json:"case_key"`
	EffectKey string          `json:"effect_key"`
	Item      string          `json:"item"`      // as given to [WithItem], if it was
	Arguments json.RawMessage `json:"arguments"` // the list of that instance's arguments
	Inputs    json.RawMessage `json:"inputs"`
	Outputs   json.RawMessage `json:"outputs"`
}

// NewWorker is worker.New with the connector's interceptor, and the two activities that the interceptor runs.
func (c *Connector) NewWorker(taskQueue string, options worker.Options) worker.Worker {
	options.Interceptors = append(slices.Clone(options.Interceptors), &workerInterceptor{connector: c})
	w := worker.New(c.Client, taskQueue, options)
	w.RegisterActivityWithOptions(c.openCase, activity.RegisterOptions{Name: openActivity})
	w.RegisterActivityWithOptions(c.reportCase, activity.RegisterOptions{Name: reportActivity})
	return w
}

type effectKeyContext struct{}

// EffectKey returns, inside an activity, a key that is the same for every try of its work.
// Use it as an idempotency key. The activity's Compensation is given it too.
func EffectKey(ctx context.Context) string {
	key, _ := ctx.Value(effectKeyContext{}).(string)
	return key
}

type itemContext struct{}

// WithItem names the instance, such as an invoice's line, that the activities started with the returned context are for.
// After a reset, a kept result goes only to the same item with the same arguments, in whatever order they are asked for.
func WithItem(ctx workflow.Context, item string) workflow.Context {
	return workflow.WithValue(ctx, itemContext{}, item)
}

func (c *Connector) namespace() string { return cmp.Or(c.Namespace, client.DefaultNamespace) }

type workerInterceptor struct {
	interceptor.WorkerInterceptorBase
	connector *Connector
}
