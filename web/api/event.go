package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

type eventRequest struct {
	RawBody []byte `contentType:"application/cloudevents+json"`
	header  func(string) string
}

// Resolve implements [huma.Resolver].
func (r *eventRequest) Resolve(ctx huma.Context) []error {
	r.header = ctx.Header
	return nil
}

// eventAnswer is the answer to one event or to a batch.
type eventAnswer struct {
	json.RawMessage
	status int
	// provisional says that the same request may be answered otherwise later.
	provisional bool
}

func (h eventAnswer) outcome() (status int, provisional bool) { return h.status, h.provisional }

func (a *api) eventRoutes() {
	handle(a, route{id: "sendEvents", path: "POST /events", need: accounts.SendEvents,
		summary: "Report what an engine does, as a structured or binary CloudEvent or a batch of them"}, a.receive)
	a.describeEvents()
}

func (a *api) receive(ctx context.Context, actor accounts.Actor, in *eventRequest) (eventAnswer, error) {
	// Each event is applied once by its own id, so no receipt need share its transaction.
	ctx = caselog.WithClaim(ctx, nil)
	switch structured, err := isStructured(in.header("Content-Type")); {
	case err != nil:
		return eventAnswer{}, err
	case !structured && in.header("ce-specversion") != "":
		return a.receiveBinary(ctx, actor, in)
	case bytes.HasPrefix(bytes.TrimLeft(in.RawBody, " \t\r\n\uFEFF"), []byte("[")):
		return a.receiveBatch(ctx, actor, in.RawBody)
	default:
		return a.receiveStructured(ctx, actor, in.RawBody)
	}
}

func (a *api) receiveBinary(ctx context.Context, actor accounts.Actor, in *eventRequest) (eventAnswer, error) {
	e, err := binaryEvent(in.header, in.RawBody)
	if err != nil {
		return eventAnswer{}, a.noteRefusal(ctx, actor, e, err)
	}
	return a.receiveOne(ctx, actor, e)
}

func (a *api) receiveStructured(ctx context.Context, actor accounts.Actor, raw []byte) (eventAnswer, error) {
	if e, ok := decodeAtOnce(raw); ok {
		return a.receiveOne(ctx, actor, e)
	}
	var e cloudEvent
	if err := decodeEvent(raw, &e, "event"); err != nil {
		return eventAnswer{}, a.noteRefusal(ctx, actor, salvage[cloudEvent](raw), err)
	}
	return a.receiveOne(ctx, actor, e)
}

func (a *api) receiveOne(ctx context.Context, actor accounts.Actor, e cloudEvent) (eventAnswer, error) {
	event, err := e.read()
	if err != nil {
		return eventAnswer{}, a.noteRefusal(ctx, actor, e, err)
	}
	answer, err := a.Intake.Receive(ctx, actor, event)
	switch {
	case err != nil:
		return eventAnswer{}, a.noteRefusal(ctx, actor, e, err)
	case answer.Early:
		return eventAnswer{answer.JSON, http.StatusAccepted, true}, nil
	default:
		return eventAnswer{answer.JSON, http.StatusOK, answer.Action == engine.Wait}, nil
	}
}

// maxBatch bounds the size of the answer. So many valid events do not fit in a request.
const maxBatch = 100_000

// receiveBatch applies each event by itself. An item is that event's answer or problem, with its status.
func (a *api) receiveBatch(ctx context.Context, actor accounts.Actor, raw []byte) (batch eventAnswer, err error) {
	var events []json.RawMessage
	if err := decodeEvent(raw, &events, "batch"); err != nil {
		return batch, err
	}
	if len(events) > maxBatch {
		return batch, problem.New(problem.LimitExceeded, "The batch is over the limit of 100,000 events.")
	}
	items := make([]any, len(events))
	for i, event := range events {
		answer, err := a.receiveStructured(ctx, actor, event)
		switch {
		case ctx.Err() != nil:
			return batch, ctx.Err()
		case err != nil:
			items[i] = a.failure(ctx, "sendEvents", err)
		default:
			items[i] = json.RawMessage(fmt.Sprintf(`{"status":%d,%s`, answer.status, answer.RawMessage[1:]))
		}
		batch.provisional = batch.provisional || answer.provisional || err != nil
	}
	batch.status = http.StatusOK
	batch.RawMessage, err = json.Marshal(map[string]any{"items": items})
	return batch, err
}
