package ui_test

import (
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

// twice sends a form twice at the same time, and then once more. All three must get the same answer.
func (b *browser) twice(path string, pairs ...string) page {
	b.t.Helper()
	pairs = append(pairs, "_page", "PAGE")
	answers := make([]page, 3)
	var both sync.WaitGroup
	for i := range 2 {
		tab := *b
		both.Go(func() { answers[i] = tab.post(path, pairs...) })
	}
	both.Wait()
	answers[2] = b.post(path, pairs...)
	for _, p := range answers[1:] {
		first := answers[0]
		if p.StatusCode != first.StatusCode || p.Header.Get("Location") != first.Header.Get("Location") || p.html != first.html {
			b.t.Errorf("%s was answered with %d, and its repeat with %d:\n%s", path, first.StatusCode, p.StatusCode, p.html)
		}
	}
	return answers[2]
}

func (s *site) wantCases(want int) {
	s.t.Helper()
	all, err := s.Cases.Cases(s.t.Context(), boss, cases.CaseFilter{})
	s.check(err)
	if len(all.Items) != want {
		s.t.Errorf("there are %d cases, want %d", len(all.Items), want)
	}
}

func TestARepeatedFormGetsTheFirstAnswer(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Admin)
		b.twice("/cases/new", "definition", "invoice")
		s.wantCases(2)
		b.post("/cases/new", "definition", "invoice", "_page", "ANOTHER")
		b.post("/cases/new", "definition", "invoice", "_page", "PAGE", "key", "another")
		s.wantCases(4)

		form := b.twice(r.path+"/executions", "activity", "enter").Header.Get("Location")
		b.twice(form, "value.net", "5").goesTo("/tasks")
		b.get("/tasks").is(http.StatusOK, "Submitted Enter amounts")

		b.twice("/webhooks/new", "url", "https://example.com/hook").is(http.StatusOK, "whsec_")
		if hooks, err := s.Webhooks.Webhooks(t.Context(), boss, lists.Paging{}); err != nil || len(hooks.Items) != 1 {
			t.Errorf("the webhooks are %v, %v", hooks.Items, err)
		}
	})
}

func TestARefusedFormIsTriedAgain(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Admin)
		b.post("/cases/new", "definition", "invoice", "_page", "PAGE").is(http.StatusNotFound)
		s.invoice()
		b.post("/cases/new", "definition", "invoice", "_page", "PAGE").is(http.StatusSeeOther)
	})
}

func TestANewTokensSecretIsRepeatedOnlyToItsMaker(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b := s.signedIn(accounts.Admin)
		form := []string{"name", "orders", "role", "engine", "_page", "PAGE"}
		secret := regexp.MustCompile(`bst_\w+`).FindString(b.twice("/accounts/new-token", form[:4]...).html)
		if secret == "" {
			t.Fatal("no secret was shown")
		}

		b.post("/sign-out")
		b.post("/accounts/new-token", form...).lacks(secret)
		s.addUser("next", accounts.Admin)
		b.signInAgain("next")
		b.post("/accounts/new-token", form...).lacks(secret)
	})
}

func TestANewPasswordIsRepeatedAlthoughItEndsTheSignIn(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Worker)
		form := []string{"current", password, "password", password + "!", "repeat", password + "!", "_page", "PAGE"}
		loseTheAnswer := b.saveCookies()
		b.post("/password", form...).goesTo("/password")
		loseTheAnswer()
		b.post("/password", form...).goesTo("/password")
		b.get("/password").is(http.StatusOK, "Your password is changed")
	})
}

func TestAFormIsActedOnOnceWhateverFails(t *testing.T) {
	sabotaged(t, func(_ *testing.T, s saboteur) {
		s.invoice()
		b := s.signedIn(accounts.Admin)
		restoreRows := s.database.Save()
		for trial := range s.faults.InTurn() {
			restoreRows()
			send := func() page { return b.post("/cases/new", "definition", "invoice", "_page", "PAGE") }
			trial.Run(func() { send() })
			s.database.Exec("UPDATE sent_forms SET sent_at = 1") // whatever has no answer will get none

			if again := send(); again.StatusCode == http.StatusSeeOther {
				s.wantCases(2)
			} else {
				again.is(http.StatusServiceUnavailable, "sent before", "send it again")
			}
		}
	})
}

func TestADraftBetweenTwoClicksMakesNoNewForm(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Worker, "clerks")
		tab := b.openTab(b.startTask(s.invoice(), "enter"))
		tab.send("", "value.net", "5").goesTo("/tasks")
		tab.send("", "value.net", "5", "_revision", "value.net=saved").goesTo("/tasks")
	})
}

func TestAHeldFormIsActedOnOnce(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.invoice()
		b := s.signedIn(accounts.Worker)
		b.expire()
		held := b.post("/cases/new", "_writer", "worker", "_page", "PAGE", "definition", "invoice")
		for range 2 {
			offer := b.post("/resume", held.hiddenAnd("name", "worker", "password", password)...)
			b.post("/cases/new", offer.hiddenAnd()...).goesTo("/tasks")
		}
		s.wantCases(2)
	})
}
