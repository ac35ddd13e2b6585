package temporal_test

import (
	"context"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/interceptor"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

func TestInterceptorWorksInTheTestEnvironment(t *testing.T) {
	t.Parallel()
	r := payRig(t)
	connector := &backstitch.Connector{URL: server.url, Token: server.engineToken, Definition: r.id, WorkflowType: "payThenFile"}
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(quiet)
	env := suite.NewTestWorkflowEnvironment()
	env.SetWorkerOptions(worker.Options{Interceptors: []interceptor.WorkerInterceptor{connector.Interceptor()}, DeadlockDetectionTimeout: time.Minute})
	env.SetStartWorkflowOptions(r.options())
	env.SetTestTimeout(time.Minute)
	connector.Register(env)
	env.RegisterActivityWithOptions(func(ctx context.Context) (receipt, error) {
		return receipt{backstitch.EffectKey(ctx)}, nil
	}, activity.RegisterOptions{Name: "pay"})
	env.RegisterActivityWithOptions(func(context.Context) error { return nil }, activity.RegisterOptions{Name: "file"})

	env.ExecuteWorkflow(payThenFile)
	var paid receipt
	must(t, env.GetWorkflowResult(&paid))
	equal(t, "result", paid, receipt{r.execution("pay").EffectKey})
	equal(t, "status", r.theCase().Status, "completed")
}

func TestRunFromBeforeTheConnectorIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := plainRig(t)
	flow := func(ctx workflow.Context) (receipt, error) {
		if _, err := payThenFile(ctx); err != nil {
			return receipt{}, err
		}
		r.mark("half way")
		workflow.GetSignalChannel(ctx, "go").Receive(ctx, nil)
		return payThenFile(ctx)
	}
	register := func() {
		r.activity("pay", r.payOnce)
		r.activity("file", func(context.Context) error { return nil })
	}
	register()
	r.start(flow)
	must(t, r.until("half way"))
	r.worker.Stop()

	r.connect(chain("{key: receipt, type: text}", payStep, fileStep))
	register()
	r.serve(flow)
	r.signal("go", nil)
	var paid receipt
	must(t, r.wait(&paid))
	equal(t, "result", paid, receipt{"receipt 2"})
	equal(t, "cases", len(r.cases()), 0)
}
