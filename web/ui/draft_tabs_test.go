package ui_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// tab is one opening of a task's page.
type tab struct {
	*browser
	form   string
	hidden []string
}

func (b *browser) openTab(form string) tab { return tab{b, form, b.get(form).hiddenAnd()} }

// send posts the tab's form with what it came with, unless pairs has something else.
func (t tab) send(action string, pairs ...string) page {
	return t.post(t.form+action, slices.Concat(t.hidden, []string{"value.rate", "1.300", "reason", ""}, pairs)...)
}

func (s *site) wantNoDrafts(name string) {
	s.t.Helper()
	if left, err := s.Accounts.Drafts(s.t.Context(), accounts.Actor{Name: name}); len(left) > 0 || err != nil {
		s.t.Errorf("drafts are left: %v, %v", left, err)
	}
}

func TestTwoTabsOnATaskOverwriteNothing(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		older, newer := b.openTab(form), b.openTab(form)
		newer.send("/draft", "value.note", "First").goesTo(form)
		newer.send("/draft", "value.note", "Newer").goesTo(form) // it has not heard of its own first save

		older.send("/draft", "value.net", "5").goesTo(form)
		b.get(form).is(http.StatusOK, "Newer", `value="5"`)
		older.send("", "value.net", "5").is(http.StatusConflict, "another tab", "Newer")
		refused := older.send("", "value.net", "5", "value.note", "Older")
		refused.is(http.StatusConflict, "“Note” was changed to “Newer”", "Older")
		b.get(form).lacks("Older")

		tab{b, form, refused.hiddenAnd()}.send("", "value.net", "5", "value.note", "Older").goesTo("/tasks")
		r.wantOutputs(2, `{"net":"5","note":"Older","rate":"1.300"}`)
	})
}

func TestAnswersAreOfferedAgainAfterARetryAndARelease(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		b.openTab(b.startTask(r, "enter")).send("/abort", "value.note", "Half done", "reason", "No stamp").goesTo("/tasks")
		b.get("/tasks").lacks("See what you had typed")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Retry})

		form := b.startTask(r, "enter")
		b.get(form).is(http.StatusOK, "Half done", "typed the last time")
		b.openTab(form).send("/release", "value.note", "Nearly done").goesTo("/tasks")

		form = b.startTask(r, "enter")
		b.get(form).is(http.StatusOK, "Nearly done")
		admin := s.signedIn(accounts.Admin)
		admin.get(form).lacks("Nearly done")
		b.openTab(form).send("", "value.net", "5").goesTo("/tasks")
		s.wantNoDrafts("worker")
	})
}

func TestAnEarlierDraftDoesNotUndoACorrection(t *testing.T) {
	for typed, shown := range map[string]string{"1.300": "Half done", "1.7": "their fields have changed"} {
		eachSite(t, func(_ *testing.T, s *site) {
			r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
			b.openTab(b.startTask(r, "enter")).send("/abort", "value.note", "Half done", "value.rate", typed, "reason", "The rate")
			r.apply(1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"rate": "1.5"}`)})
			b.get(b.startTask(r, "enter")).is(http.StatusOK, `value="1.5"`, shown)
		})
	}
}

func TestNoDraftIsSavedForATaskThatIsDoneOrErased(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		_, err := s.Cases.Commit(t.Context(), boss, r.id, 2, s.input(`{"net": "5"}`))
		s.check(err)
		b.post(form+"/draft", "value.note", "Too late").is(http.StatusConflict, "completed elsewhere", "Too late")

		r = s.invoice()
		form = b.startTask(r, "enter")
		r.report()
		r.apply(1, cases.PlanRequest{Remedy: recovery.Cancel})
		_, err = s.Cases.Erase(t.Context(), boss, r.id)
		s.check(err)
		b.post(form+"/draft", "value.note", "A name").is(http.StatusConflict, "erased")
		b.post(form, "value.note", "A name", "value.net", "5").is(http.StatusConflict)
		s.wantNoDrafts("worker")
	})
}

func TestAFormIsHeldWhenAnotherUserHasSignedIn(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Admin)
		s.invoice()
		b.post("/cases/new", "_writer", "ann", "definition", "invoice", "key", "Anns").is(http.StatusUnauthorized, "Anns")
		s.wantCases(1)
	})
}

func TestADraftIsNotOfferedOnceSomeoneHasAnswered(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		b.openTab(b.startTask(r, "enter")).send("/release", "value.note", "Half done")
		r.do("enter", `{"net": "70"}`)
		r.report("net")
		r.rollBack(3)
		b.get(b.startTask(r, "enter")).lacks("Half done")
		s.wantNoDrafts("worker")
	})
}
