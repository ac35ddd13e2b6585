package temporal_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// webhooks has each test's handler, by its definition.
var webhooks sync.Map

// deliver hands each delivery to its connector three times: twice at once, and again afterwards.
func deliver(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	var event struct{ Definition string }
	_ = json.Unmarshal(body, &event)
	webhook, ok := webhooks.Load(event.Definition)
	if !ok {
		return
	}
	handle := func(w http.ResponseWriter) {
		again := request.Clone(request.Context())
		again.Body = io.NopCloser(bytes.NewReader(body))
		webhook.(http.Handler).ServeHTTP(w, again)
	}
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() { handle(httptest.NewRecorder()) })
	}
	both.Wait()
	handle(w)
}

func (r *rig) watchedClient() *http.Client { return &http.Client{Transport: r} }

// RoundTrip marks each event that the connector sends by its activity and its answer or type: "book_hotel committed".
func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.isAway.Load() {
		r.mark("turned away")
		return nil, errors.New("connection refused")
	}
	var exchange struct {
		Type, Action string
		Data         struct{ Activity string }
	}
	sent, _ := request.GetBody()
	_ = json.NewDecoder(sent).Decode(&exchange)
	eventType := strings.TrimPrefix(strings.TrimPrefix(exchange.Type, "backstitch."), "activity.")
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || eventType == "" {
		return response, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	_ = json.Unmarshal(answer, &exchange)
	if response.StatusCode >= http.StatusBadRequest {
		exchange.Action = "refused: " + string(answer)
	}
	r.mark(strings.TrimSpace(exchange.Data.Activity + " " + cmp.Or(exchange.Action, eventType)))
	replayed := *response
	replayed.Body = io.NopCloser(bytes.NewReader(answer))
	return &replayed, err
}
