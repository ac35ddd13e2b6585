//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// TestServing runs the real program, which it builds only once.
func TestServing(t *testing.T) {
	program := servertest.Build(t)
	for name, test := range map[string]func(*testing.T, servertest.Program){
		"limits":         testLimits,
		"executions":     testLimitOnExecutions,
		"overload":       testOverload,
		"slow clients":   testSlowClients,
		"drain":          testDrain,
		"database down":  testDatabaseDown,
		"database stuck": testDatabaseStuck,
		"full SQLite":    testFullSQLite,
		"full Postgres":  testFullPostgres,
		"metrics":        testMetrics,
		"log":            testLog,
		"TLS":            testTLS,
		"behind a proxy": testProxy,
	} {
		t.Run(name, func(t *testing.T) { test(t, program.On(store.Config{DataDir: t.TempDir()})) })
	}
}

// confidential is the value of a field. Every [running] server's log is searched for it.
const confidential = "c0nfidential"

// notes is a process with one activity, which can be done again and again.
const notes = `
key: notes
fields: [{key: note, type: text}, {key: copy, type: text}, {key: amount, type: decimal}, {key: extra, type: json}]
activities: [{key: write, writes: [note, amount, extra], effect: compensable}]
gateways: [{key: again, type: exclusive}, {key: more, type: exclusive}]
flows:
  - {from: start, to: again}
  - {from: again, to: write}
  - {from: write, to: more}
  - {from: more, to: end, when: 'note == "the end"'}
  - {from: more, to: again}
`

// generous is for what should take a moment, on a machine that may be very busy.
const generous = 2 * time.Minute

// running is a server, and an admin's client of it.
type running struct {
	*servertest.Server
	api     servertest.Client
	t       *testing.T
	logPath string
}

// launch starts a server that logs all it can, as JSON. It has no token yet.
func launch(t *testing.T, p servertest.Program, flags ...string) running {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	succeed(t, err)
	defer file.Close()
	p.Log = file
	s := running{t: t, logPath: file.Name()}
	t.Cleanup(func() {
		if strings.Contains(s.log(), confidential) {
			t.Error("a value was logged")
		}
		if log := s.log(); t.Failed() {
			t.Log(log[max(0, len(log)-8000):])
		}
	})
	s.Server = p.Serve(t, append(flags, "--log-level=debug", "--log-format=json")...)
	s.api.URL = s.URL
	return s
}

// launchNotes starts a server that has a token and the process notes.
func launchNotes(t *testing.T, p servertest.Program, flags ...string) running {
	t.Helper()
	s := launch(t, p, flags...)
	s.api.Token = p.Run(t, "token", "create", "admin", "--role", "admin")
	s.api.Must(t, "POST /definitions", notes, nil)
	return s
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(generous); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s running) log() string {
	text, err := os.ReadFile(s.logPath)
	succeed(s.t, err)
	return string(text)
}

func (s running) waitForLog(text string) {
	s.t.Helper()
	waitUntil(s.t, "the log has "+text, func() bool { return strings.Contains(s.log(), text) })
}

// newCase returns the path of a new case of notes.
func (s running) newCase() string {
	s.t.Helper()
	var c struct{ ID string }
	s.api.Must(s.t, "POST /cases", `{"definition": "notes"}`, &c)
	return "/cases/" + c.ID
}

// begin returns the path of a new execution.
func (s running) begin(casePath string) string {
	s.t.Helper()
	var e struct{ ID int }
	s.api.Must(s.t, "POST "+casePath+"/executions", `{"activity": "write"}`, &e)
	return fmt.Sprint(casePath, "/executions/", e.ID)
}

func writing(field, value string) string { return `{"outputs": {"` + field + `": ` + value + `}}` }

func (s running) send(request, key, body string) servertest.Answer {
	s.t.Helper()
	answer, err := s.api.Send(s.t.Context(), request, key, body)
	succeed(s.t, err)
	return answer
}

// wire is a connection on which a test writes HTTP by hand.
type wire struct {
	net.Conn
	t       *testing.T
	answers *bufio.Reader
}

func (s running) dial() wire {
	s.t.Helper()
	conn, err := new(net.Dialer).DialContext(s.t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	succeed(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	succeed(s.t, conn.SetDeadline(time.Now().Add(generous)))
	return wire{conn, s.t, bufio.NewReader(conn)}
}

// open sends the head of a request such as "GET /healthz", with the client's token.
func (s running) open(request string, headers ...string) wire {
	s.t.Helper()
	headers = append(headers, "Host: backstitch", "Authorization: Bearer "+s.api.Token)
	return s.dial().say(request + " HTTP/1.1\r\n" + strings.Join(headers, "\r\n") + "\r\n\r\n")
}

// offer opens a request, and returns once the server has asked for its body.
func (s running) offer(request string, length int) wire {
	s.t.Helper()
	w := s.open(request, fmt.Sprint("Content-Length: ", length), "Expect: 100-continue")
	expectAnswer(s.t, w.answer(), http.StatusContinue)
	return w
}

func (w wire) say(text string) wire {
	w.t.Helper()
	_, err := io.WriteString(w, text)
	succeed(w.t, err)
	return w
}

func (w wire) answer() servertest.Answer {
	w.t.Helper()
	response, err := http.ReadResponse(w.answers, nil)
	succeed(w.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	succeed(w.t, err)
	return servertest.Answer{Status: response.StatusCode, Header: response.Header, Body: body}
}

func (s running) get(path string) servertest.Answer {
	s.t.Helper()
	w := s.open("GET " + path)
	defer w.Close()
	return w.answer()
}

// expectAnswer also holds every 503 and 429 to a Retry-After.
func expectAnswer(t *testing.T, a servertest.Answer, status int, texts ...string) {
	t.Helper()
	if a.Status != status {
		t.Fatalf("got %d, want %d: %.400s", a.Status, status, a.Body)
	}
	for _, text := range texts {
		if !strings.Contains(string(a.Body), text) {
			t.Errorf("the answer lacks %q: %.400s", text, a.Body)
		}
	}
	var seconds int
	if status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests {
		if json.Unmarshal([]byte(a.Header.Get("Retry-After")), &seconds) != nil || seconds < 1 {
			t.Errorf("Retry-After is %q", a.Header.Get("Retry-After"))
		}
	}
}
