package ui_test

import (
	"encoding/json"
	"html"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var boss = accounts.Actor{ID: "user:boss", Name: "boss", Role: accounts.Admin}

// run is a case that a test drives through the service, around the pages that it is about.
type run struct {
	*site
	id, path string
}

func (s *site) define(source []byte) string {
	s.t.Helper()
	d, err := s.Definitions.Define(s.t.Context(), boss, source)
	s.check(err)
	return d.Key
}

func (s *site) defineClaim() string {
	source, err := os.ReadFile("testdata/claim.yaml")
	s.check(err)
	return s.define(source)
}

func (s *site) input(text string) (input casefile.Input) {
	s.t.Helper()
	s.check(json.Unmarshal([]byte(text), &input))
	return input
}

func (s *site) begin(definition, fields string) run {
	s.t.Helper()
	c, err := s.Cases.StartCase(s.t.Context(), boss, cases.NewCase{Definition: definition, Fields: s.input(fields)})
	s.check(err)
	return run{s, c.ID, "/cases/" + c.ID}
}

func (r run) start(activity string) int {
	r.t.Helper()
	e, err := r.Cases.Start(r.t.Context(), boss, r.id, activity)
	r.check(err)
	return e.ID
}

func (r run) do(activity, outputs string) {
	r.t.Helper()
	_, err := r.Cases.Commit(r.t.Context(), boss, r.id, r.start(activity), r.input(outputs))
	r.check(err)
}

func (r run) report(suspects ...string) {
	r.t.Helper()
	_, err := r.Cases.Report(r.t.Context(), boss, r.id, cases.Report{Reason: "It looks wrong.", Suspects: suspects})
	r.check(err)
}

// rollBack has another operator than boss apply a rollback for the first incident.
func (r run) rollBack(point int) {
	r.t.Helper()
	plan, err := r.Cases.Propose(r.t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Rollback, Point: point})
	r.check(err)
	_, err = r.Cases.Approve(r.t.Context(), accounts.Actor{Name: "deputy", Role: accounts.Operator}, r.id, *plan.ID,
		cases.Approval{Note: "Agreed.", AcceptIrreversible: true})
	r.check(err)
}

func (r run) wantOutputs(execution int, want string) {
	r.t.Helper()
	e, err := r.Cases.Execution(r.t.Context(), boss, r.id, execution)
	r.check(err)
	got, err := json.Marshal(e.Outputs)
	if r.check(err); string(got) != want {
		r.t.Errorf("outputs:\n got %s\nwant %s", got, want)
	}
}

// haltedTrip is the paper's example: execution 7 booked the hotel, and 8 failed.
func (s *site) haltedTrip() run {
	r := s.begin(s.define(examples.Travel), `{"principal": "<b>Traveller</b>"}`)
	r.do("choose_date", `{"date": "2027-03-01"}`)
	r.do("choose_destination", `{"destination": "Hongkong"}`)
	r.do("plan_hongkong", `{}`)
	r.do("choose_amusement", `{"amusement": "Disneyland"}`)
	r.do("confirm", `{}`)
	r.do("book_flight", `{"flight": "CX 411", "flight_fees": "900"}`)
	r.do("book_hotel", `{"hotel": "<b>Park Gate</b>", "hotel_fees": "400.50"}`)
	_, err := s.Cases.Abort(s.t.Context(), boss, r.id, r.start("book_tickets"), cases.Failure{Report: cases.Report{Reason: "<b>Sold out</b>"}})
	s.check(err)
	return r
}

func (p page) lacks(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		if strings.Contains(p.html, text) {
			p.t.Errorf("%s has %q", p.Request.URL.Path, text)
		}
	}
}

func TestStartingACase(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.define(examples.Travel)
		s.defineClaim()
		b := s.signedIn(accounts.Worker, "travellers")
		b.get("/cases/new").is(http.StatusOK, "Book a trip", "Settle a claim")
		b.get("/cases/new?definition=nothing").is(http.StatusNotFound)
		b.post("/cases/new", "definition", "travel", "key", "T1", "value.date", "soon").
			is(http.StatusUnprocessableEntity, `href="#field-value.date"`, `value="soon"`, `value="T1"`,
				`class="fold" open`)
		b.post("/cases/new", "definition", "travel", "key", "T1").goesTo("/tasks")
		b.post("/cases/new", "definition", "travel", "key", "T1").is(http.StatusConflict, `href="#field-key"`)
		b.get("/tasks").is(http.StatusOK, "Choose date", "Book a trip · T1")
	})
}

func TestListsArePagedAndFiltered(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		halted := s.haltedTrip()
		for range 50 {
			s.begin("travel", `{}`)
		}
		b := s.signedIn(accounts.Viewer)
		first := b.get("/cases?definition=travel")
		first.lacks(halted.path)
		next := regexp.MustCompile(`href="([^"]+)">Next page`).FindStringSubmatch(first.html)
		if next == nil {
			t.Fatal("there is no next page")
		}
		b.get("/cases"+html.UnescapeString(next[1])).is(http.StatusOK, halted.path, `href="?definition=travel">First page`)
		b.get("/cases?status=halted").is(http.StatusOK, halted.path)
		b.get("/incidents?status=resolved").lacks(halted.path)
		b.get("/cases?after=nonsense").is(http.StatusUnprocessableEntity)
	})
}

func TestViewersGetNoButtonsAndMarkupStaysText(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		waiting, compensating := s.haltedTrip(), s.haltedTrip()
		_, err := s.Cases.Propose(t.Context(), boss, waiting.id, 1, cases.PlanRequest{Remedy: recovery.Cancel})
		s.check(err)
		compensating.rollBack(4)
		paths := []string{"/cases", "/incidents", "/compensations", s.begin("travel", `{}`).path}
		for _, part := range []string{"", "/incidents/1", "/plans/1", "/versions/6", "/executions/7"} {
			paths = append(paths, waiting.path+part, compensating.path+part)
		}
		viewer, worker := s.signedIn(accounts.Viewer), s.signedIn(accounts.Worker)
		for _, path := range paths {
			p := viewer.get(path)
			p.is(http.StatusOK)
			p.lacks("<b>", `method="post" action="/cases`, "/report", "/correct", "/cases/new")
			worker.get(path).is(http.StatusForbidden)
		}
		for _, action := range []string{"/report", "/incidents/1", "/plans/1", "/plans/1/again", "/executions", "/executions/7/compensation"} {
			viewer.post(waiting.path + action).is(http.StatusForbidden)
		}
		for _, part := range []string{"x", "/incidents/2", "/plans/x", "/versions/0", "/executions/99999999999999999999"} {
			viewer.get(waiting.path + part).is(http.StatusNotFound)
		}
	})
}
