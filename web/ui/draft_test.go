package ui_test

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

// invoice is a case at Enter amounts, with values that its clerk must not see.
func (s *site) invoice() run {
	source, err := os.ReadFile("testdata/invoice.yaml")
	s.check(err)
	r := s.begin(s.define(source), `{"margin": "7770000", "remark": "For managers", "rate": "1.300"}`)
	r.do("register", `{"supplier": "Paper Mill"}`)
	return r
}

func (b *browser) signInAgain(name string) {
	link, err := b.Accounts.SignInLink(b.t.Context(), name)
	b.check(err)
	b.get(ui.SignInPath(link, "")).goesTo("/")
}

// expire ends the browser's session as time would, with no sign-out.
func (b *browser) expire() {
	address, err := url.Parse(b.server.URL)
	b.check(err)
	for _, cookie := range b.client.Jar.Cookies(address) {
		b.check(b.Accounts.EndSession(b.t.Context(), cookie.Value))
	}
}

var hiddenInput = regexp.MustCompile(`type="hidden" name="([^"]+)" value="([^"]*)"`)

// hiddenAnd returns the page's hidden controls and more, as pairs for post.
func (p page) hiddenAnd(more ...string) (pairs []string) {
	for _, match := range hiddenInput.FindAllStringSubmatch(p.html, -1) {
		pairs = append(pairs, match[1], html.UnescapeString(match[2]))
	}
	return append(pairs, more...)
}

func TestADraftIsOnePersonsUntilTheyFinishOrSignOut(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b, admin := s.signedIn(accounts.Worker, "clerks"), s.signedIn(accounts.Admin)
		form, other := b.startTask(s.invoice(), "enter"), b.startTask(s.invoice(), "enter")
		b.post(form+"/draft", "value.note", "First words").goesTo(form)
		b.post(form+"/draft", "value.note", "Half done").goesTo(form)
		b.get(form).is(http.StatusOK, "Half done", "saved draft")
		b.get(other).lacks("Half done")
		admin.post(form+"/draft", "_writer", "worker", "value.note", "Half done").is(http.StatusUnauthorized)
		admin.get(form).lacks("Half done")

		b.post("/sign-out").goesTo("/sign-in")
		b.signInAgain("worker")
		b.get(form).lacks("Half done")

		b.post(form+"/draft", "value.note", "Nearly").goesTo(form)
		admin.post(form, "value.net", "5").goesTo("/tasks")
		if left, err := s.Accounts.Drafts(t.Context(), accounts.Actor{Name: "worker"}); len(left) > 0 || err != nil {
			t.Errorf("drafts are left: %v, %v", left, err)
		}
	})
}

func TestAFormOutlivesItsSession(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		s.addUser("other", accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		b.expire()
		held := b.post(form, "_writer", "worker", "value.note", "Hours of work", "value.net", "5")
		held.is(http.StatusUnauthorized, "has expired", "Hours of work")
		b.post("/resume", held.hiddenAnd("name", "worker", "password", "wrong")...).is(http.StatusUnauthorized, "Hours of work")
		b.post("/resume", held.hiddenAnd("name", "other", "password", password)...).is(http.StatusUnauthorized, "Only worker")
		b.post("/resume", held.hiddenAnd("name", "worker", "password", password)...).goesTo(form)
		b.get(form).is(http.StatusOK, "Hours of work", "not been submitted")
		r.wantOutputs(2, `{}`)

		b.expire()
		b.post("/password", "current", password, "password", password).goesTo("/sign-in")
		held = b.post("/cases/new", "_writer", "worker", "definition", "invoice", "key", "K-9")
		again := b.post("/resume", held.hiddenAnd("name", "worker", "password", password)...)
		b.post("/cases/new", again.hiddenAnd()...).goesTo("/tasks")
		b.get("/tasks").is(http.StatusOK, "Started the case K-9")
	})
}

func TestACancelledTaskKeepsItsDraft(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		b.post(form+"/draft", "value.note", "Half done").goesTo(form)
		r.report("supplier")
		plan, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Cancel})
		s.check(err)
		_, err = s.Cases.Approve(t.Context(), boss, r.id, *plan.ID, cases.Approval{})
		s.check(err)

		b.get("/tasks").is(http.StatusOK, "See what you had typed")
		b.post(form, "value.note", "Half done, and more", "value.net", "5").is(http.StatusConflict, "cancelled", "and more")
		b.get(form).is(http.StatusOK, "This task was cancelled", "Half done, and more")
		b.post(form + "/release").goesTo(form)
		b.get(form).is(http.StatusOK, "Half done, and more")
		b.post(form + "/draft/discard").goesTo("/tasks")
		b.get("/tasks").lacks("See what you had typed")
	})
}
