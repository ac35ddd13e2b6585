//go:build linux

package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// bulkyExport returns a request whose answer is more than the buffers of a connection hold.
func (s running) bulkyExport() string {
	path := s.newCase()
	for i := range 16 {
		s.api.Must(s.t, "POST "+s.begin(path)+"/commit", writing("note", fmt.Sprintf(`"%s%1000000d"`, confidential, i)), nil)
	}
	return "GET /api/v1" + path + "/export"
}

// stall returns once the answer has begun, and reads no more of it.
func (w wire) stall() wire {
	w.t.Helper()
	_, err := w.answers.Peek(1)
	succeed(w.t, err)
	return w
}

// expectHangUp returns all that the server sent before it closed the connection.
func (w wire) expectHangUp() string {
	w.t.Helper()
	sent, err := io.ReadAll(w.answers)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		w.t.Fatal("the server kept the connection open")
	}
	return string(sent)
}

func testOverload(t *testing.T, p servertest.Program) {
	patient := launchNotes(t, p)
	export := patient.bulkyExport()
	s := launch(t, p, "--max-requests=1", "--max-body-memory=10")
	s.api.Token = patient.api.Token

	download := s.open(export).stall()
	expectAnswer(t, s.send("POST /cases", "", `{"definition": "notes"}`), http.StatusServiceUnavailable, `"unavailable"`, "too much to do")
	expectAnswer(t, s.get("/sign-in"), http.StatusServiceUnavailable, "<html", "too much to do")
	expectAnswer(t, s.get("/healthz"), http.StatusOK)
	expectAnswer(t, s.get("/readyz"), http.StatusOK)
	expectAnswer(t, download.answer(), http.StatusOK, confidential)

	upload := s.offer("POST /api/v1/definitions", 10<<20)
	large := notes + strings.Repeat("\n", 100_000)
	expectAnswer(t, s.send("POST /definitions", "", large), http.StatusServiceUnavailable, "too much to do")
	s.newCase() // a small request still has room
	succeed(t, upload.Close())
	waitUntil(t, "the upload's memory is free", func() bool { return s.send("POST /definitions", "", large).Decode(nil) == nil })
}

func testSlowClients(t *testing.T, p servertest.Program) {
	patient := launchNotes(t, p)
	export := patient.bulkyExport()
	s := launch(t, p, "--client-timeout=2s")
	s.api.Token = patient.api.Token
	expectAnswer(t, s.get("/readyz"), http.StatusOK)

	silent := s.dial()
	headers := s.dial().say("GET /healthz HTTP/1.1\r\n")
	body := s.open("POST /api/v1/cases", "Content-Length: 100").say(`{"definition": "notes"}`)
	form := s.open("POST /sign-in", "Content-Length: 100")
	reader := s.open(export).stall()
	idle := s.open("GET /healthz")

	expectAnswer(t, body.answer(), http.StatusRequestTimeout, "request_timeout")
	expectAnswer(t, form.answer(), http.StatusRequestTimeout, "<html", "did not arrive in time")
	expectAnswer(t, idle.answer(), http.StatusOK)
	for _, w := range []wire{silent, headers, body, form, idle} {
		w.expectHangUp()
	}
	s.waitForLog("export cut off")
	if strings.HasSuffix(reader.expectHangUp(), "\r\n0\r\n\r\n") {
		t.Error("a part of the export looks like the whole")
	}
}

func testDrain(t *testing.T, p servertest.Program) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		p := p.On(cfg)
		s := launchNotes(t, p)
		arrived, answered := make(chan struct{}), make(chan struct{})
		arrive, answer := sync.OnceFunc(func() { close(arrived) }), sync.OnceFunc(func() { close(answered) })
		receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			arrive()
			<-answered
		}))
		defer receiver.Close()
		defer answer()
		s.api.Must(t, "POST /webhooks", `{"url": "`+receiver.URL+`", "types": ["backstitch.incident.opened"]}`, nil)
		execution, outputs := s.begin(s.newCase()), writing("note", `"the end"`)
		commit := s.offer("POST /api/v1"+execution+"/commit", len(outputs))
		s.api.Must(t, "POST "+s.newCase()+"/incidents", `{"reason": "late"}`, nil)
		<-arrived

		stopped := make(chan error, 1)
		go func() { stopped <- s.Stop() }()
		waitUntil(t, "the port is closed", func() bool {
			conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", commit.RemoteAddr().String())
			return err != nil || conn.Close() != nil
		})
		expectAnswer(t, commit.say(outputs).answer(), http.StatusOK, `"status":"completed"`)
		commit.expectHangUp()
		answer()
		succeed(t, <-stopped)

		deliveries, err := storetest.Open(t, cfg).Deliveries.List(t.Context(), store.DeliveryFilter{Limit: -1})
		if err != nil || len(deliveries) != 1 || deliveries[0].Status != store.Delivered {
			t.Errorf("the deliveries are %+v, %v", deliveries, err)
		}
	})
}
