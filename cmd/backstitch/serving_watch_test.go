//go:build linux

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

// metricsPort is a client of --metrics-listen, with no token.
func (s running) metricsPort() running {
	s.t.Helper()
	s.waitForLog("serving metrics")
	address := regexp.MustCompile(`"serving metrics","address":"(.*?)"`).FindStringSubmatch(s.log())[1]
	return running{t: s.t, Server: &servertest.Server{URL: "http://" + address}}
}

// strayJob is of a kind that no server works.
type strayJob struct{}

func (strayJob) Kind() string { return "stray" }

func testMetrics(t *testing.T, p servertest.Program) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		p := p.On(cfg)
		s := launchNotes(t, p, "--metrics-listen=127.0.0.1:0")
		receiver := httptest.NewServer(http.NotFoundHandler())
		defer receiver.Close()
		s.api.Must(t, "POST /webhooks", `{"url": "`+receiver.URL+`", "types": ["backstitch.compensation.requested"]}`, nil)
		undone := s.newCase()
		s.api.Must(t, "POST "+s.begin(undone)+"/commit", `{}`, nil)
		for _, path := range []string{undone, s.newCase(), s.newCase()} {
			s.api.Must(t, "POST "+path+"/incidents", `{"reason": "wrong"}`, nil)
		}
		s.api.Must(t, "POST "+undone+"/incidents/1/plans", `{"remedy": "cancel"}`, nil)
		s.api.Must(t, "POST "+undone+"/plans/1/approve", `{}`, nil)
		succeed(t, storetest.Open(t, cfg).Jobs.Add(t.Context(), store.Job{Args: strayJob{}, At: store.At(time.Now().Add(-2 * time.Hour))}))
		s.get("/api/v1/cases/" + confidential)
		s.open(strings.ToUpper(confidential) + " /" + confidential).answer()

		for _, line := range []string{
			`http_requests_total\{method="POST",route="/api/v1/cases",status="201"\} 3`,
			`http_requests_total\{method="GET",route="/api/v1/cases/:case",status="404"\} 1`,
			`http_requests_total\{method="other",route="none",status="404"\} 1`,
			`http_request_duration_seconds_count\{method="POST",route="/api/v1/cases"\} 3`,
			`http_requests_in_flight 1`, `database_up 1`, `database_connections_max [1-9]\d*`,
			`open_incidents 2`, `pending_compensations 1`,
			`deliveries\{status="retrying"\} 1`, `deliveries\{status="failed"\} 0`,
			`due_jobs 1`, `due_jobs_oldest_seconds 7\d{3}\.\d+`,
		} {
			waitUntil(t, "the metrics have "+line, func() bool {
				return regexp.MustCompile(`(?m)^backstitch_` + line + `$`).Match(s.get("/metrics").Body)
			})
		}
		if strings.Contains(strings.ToLower(string(s.get("/metrics").Body)), confidential) {
			t.Error("a request's text became a label")
		}

		expectAnswer(t, s.metricsPort().get("/metrics"), http.StatusOK, "backstitch_open_incidents 2\n")
		s.api.Token = ""
		expectAnswer(t, s.get("/metrics"), http.StatusUnauthorized)
		for role, status := range map[string]int{"worker": http.StatusForbidden, "viewer": http.StatusOK} {
			s.api.Token = p.Run(t, "token", "create", role, "--role", role)
			expectAnswer(t, s.get("/metrics"), status)
		}
	})
}

// quoteEvents makes PostgreSQL fail on some events, with an error that quotes their values.
const quoteEvents = `
	CREATE FUNCTION quote_event() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM NEW.payload::integer; RETURN NEW; END $$;
	CREATE TRIGGER quote BEFORE INSERT ON events FOR EACH ROW
		WHEN (NEW.payload LIKE '%request%' OR NEW.payload LIKE '%job%' AND NEW.type = 'notification.sent') EXECUTE FUNCTION quote_event()`

// testLog sends a value down every path that logs. The search for it comes at the end, as for every server.
func testLog(t *testing.T, p servertest.Program) {
	db := servertest.StartPostgres(t)
	s := launchNotes(t, p.On(store.Config{DatabaseURL: db.URL}))
	db.Client(t, "psql", "-c", quoteEvents)
	s.api.Must(t, "POST /definitions", notes+`
rules:
  - {key: copy, trigger: {modified: note}, do: [{set: {copy: note}}]}
  - {key: refused, trigger: {modified: note}, do: [{start_case: nowhere, key: note}]}
  - {key: told, trigger: {modified: note}, do: [{notify: admin, message: note}]}
`, nil)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, confidential, http.StatusInternalServerError)
	}))
	defer receiver.Close()
	s.api.Must(t, "POST /webhooks", `{"url": "`+receiver.URL+`/`+confidential+`"}`, nil)

	path := s.newCase()
	commit := "POST " + s.begin(path) + "/commit"
	expectAnswer(t, s.send(commit, confidential, writing("amount", `"`+confidential+`"`)), http.StatusUnprocessableEntity, confidential)
	expectAnswer(t, s.send(commit, "", confidential), http.StatusBadRequest)
	expectAnswer(t, s.send("GET /cases?key="+confidential, "", ""), http.StatusOK)
	expectAnswer(t, s.get("/sign-in/"+confidential), http.StatusNotFound)
	expectAnswer(t, s.dial().say(confidential+"\r\n\r\n").answer(), http.StatusBadRequest)
	expectAnswer(t, s.send(commit, "", writing("note", `"request `+confidential+`"`)), http.StatusInternalServerError)
	s.api.Must(t, commit, writing("note", `"`+confidential+`"`), nil)
	waitUntil(t, "a rule has fired, one has failed, and a delivery has been refused", func() bool {
		history := string(s.send("GET "+path+"/history", "", "").Body)
		return strings.Contains(history, "rule:copy") && strings.Contains(history, "rule:refused") &&
			strings.Contains(string(s.get("/metrics").Body), `backstitch_deliveries{status="retrying"} 1`)
	})
	s.api.Must(t, "POST "+s.begin(path)+"/commit", writing("note", `"job `+confidential+`"`), nil)
	s.waitForLog("job failed")
	succeed(t, s.Stop())

	causes := map[string]string{}
	for line := range strings.Lines(s.log()) {
		var entry struct{ Msg, Error string }
		succeed(t, json.Unmarshal([]byte(line), &entry))
		causes[entry.Msg] += entry.Error
	}
	for _, message := range []string{"request failed", "job failed"} {
		if !strings.Contains(causes[message], "invalid input syntax for type integer: […]") {
			t.Errorf("%s has the cause %q", message, causes[message])
		}
	}
	if jobs := db.Client(t, "psql", "-Atc", "SELECT args, errors FROM river_job"); strings.Contains(jobs, confidential) {
		t.Errorf("a job has kept a value: %s", jobs)
	}
}
