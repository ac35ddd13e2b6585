package compat

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// receiver takes a webhook's deliveries, unless it is down.
type receiver struct {
	*httptest.Server
	down atomic.Bool

	mu      sync.Mutex
	arrived map[string][]delivery // by the case's key
}

type delivery struct {
	ID      string
	Type    string
	Subject string
	Data    struct{ Activity string }
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{arrived: map[string][]delivery{}}
	r.Server = httptest.NewServer(r)
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	var d delivery
	if err := json.NewDecoder(request.Body).Decode(&d); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.arrived[d.Subject] = append(r.arrived[d.Subject], d)
}

func (r *receiver) deliveriesOf(key string) []delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.arrived[key])
}
