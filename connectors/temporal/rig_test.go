package temporal_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	backstitch "github.com/backstitch-bpm/backstitch/connectors/temporal"
)

// rig runs one workflow on the real engine, with or without a real Backstitch server.
type rig struct {
	t   *testing.T
	ctx context.Context
	id  string // of the workflow and its task queue

	url, admin string
	webhook    http.Handler
	happened   sync.Map // of signals, by what happened
}

func newRig(t *testing.T) *rig {
	t.Helper()
	if engine == nil {
		t.Skip("the temporal command is not on PATH")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return &rig{t: t, ctx: ctx, id: rand.Text()}
}

func (r *rig) startPlain(a *agency, start trip) {
	r.start(worker.New(engine, r.id, worker.Options{}), a, start)
}

func (r *rig) startConnected(a *agency, start trip) {
	connector := &backstitch.Connector{
		Definition: "travel", WorkflowType: "travel",
		Compensations: map[string]backstitch.Compensation{"book_hotel": a.cancelHotel},
	}
	definition, err := os.ReadFile(root + "/examples/travel.yaml")
	must(r.t, err)
	r.start(r.connect(connector, string(definition)), a, start)
}

// connect joins a connector to a new Backstitch server that has the definition, and returns its worker.
func (r *rig) connect(connector *backstitch.Connector, definition string) worker.Worker {
	r.url, r.admin, connector.Token = startBackstitch(r.t)
	connector.URL, connector.Client, connector.HTTPClient = r.url, engine, &http.Client{Transport: r}
	r.api("/definitions", definition, nil)

	receiver := httptest.NewServer(http.HandlerFunc(r.deliver))
	r.t.Cleanup(receiver.Close)
	var created struct{ Secret string }
	r.api("/webhooks", fmt.Sprintf(`{"url": %q}`, receiver.URL), &created)
	webhook, err := connector.Webhook(created.Secret)
	must(r.t, err)
	r.webhook = webhook
	return connector.NewWorker(r.id, worker.Options{})
}

func (r *rig) start(w worker.Worker, a *agency, start trip) {
	a.register(w)
	must(r.t, w.Start())
	r.t.Cleanup(w.Stop)
	_, err := engine.ExecuteWorkflow(r.ctx, client.StartWorkflowOptions{ID: r.id, TaskQueue: r.id}, a.travel, start)
	must(r.t, err)
}

// result waits for the workflow's latest run to end.
func (r *rig) result() (trip, error) {
	var variables trip
	err := engine.GetWorkflow(r.ctx, r.id, "").Get(r.ctx, &variables)
	return variables, err
}

// deliver hands each delivery to the connector three times: twice at once, and again afterwards.
func (r *rig) deliver(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	handle := func(w http.ResponseWriter) {
		again := request.Clone(r.ctx)
		again.Body = io.NopCloser(bytes.NewReader(body))
		r.webhook.ServeHTTP(w, again)
	}
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { handle(httptest.NewRecorder()) })
	}
	both.Wait()
	handle(w)
	var event struct{ Type string }
	_ = json.Unmarshal(body, &event)
	r.mark(event.Type)
}

// RoundTrip marks each event that the connector sends by its activity and its answer or type: "book_hotel committed".
func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	var exchange struct {
		Type, Action string
		Data         struct{ Activity string }
	}
	sent, _ := request.GetBody()
	_ = json.NewDecoder(sent).Decode(&exchange)
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	_ = json.Unmarshal(answer, &exchange)
	r.mark(exchange.Data.Activity + " " + cmp.Or(exchange.Action, strings.TrimPrefix(exchange.Type, "backstitch.activity.")))
	replayed := *response
	replayed.Body = io.NopCloser(bytes.NewReader(answer))
	return &replayed, err
}

type signal struct {
	once sync.Once
	done chan struct{}
}

func (r *rig) signal(what string) *signal {
	s, _ := r.happened.LoadOrStore(what, &signal{done: make(chan struct{})})
	return s.(*signal)
}

func (r *rig) mark(what string) {
	s := r.signal(what)
	s.once.Do(func() { close(s.done) })
}

func (r *rig) until(events ...string) error {
	for _, what := range events {
		select {
		case <-r.signal(what).done:
		case <-r.ctx.Done():
			return fmt.Errorf("never saw %q", what)
		}
	}
	return nil
}
