package ui_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

var revisionInput = regexp.MustCompile(`name="_revision" value="([^"]*)"`)

// revisionAnd returns the revision of the page's form, and more names and values to post with it.
func (p page) revisionAnd(more ...string) []string {
	p.t.Helper()
	match := revisionInput.FindStringSubmatch(p.html)
	if match == nil {
		p.t.Fatalf("%s has no revision", p.Request.URL.Path)
	}
	return append(more, "_revision", html.UnescapeString(match[1]))
}

func (s *site) wantAccess(name, want string) {
	s.t.Helper()
	user, err := s.Accounts.User(s.t.Context(), name)
	s.check(err)
	if got := string(user.Role) + ": " + strings.Join(user.Groups, "|"); got != want {
		s.t.Errorf("%s is %q, want %q", name, got, want)
	}
}

func TestAStaleUserPageOverwritesNothing(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		const path = "/accounts/users/ann"
		b := s.signedIn(accounts.Admin)
		s.addUser("ann", accounts.Worker, "finance", "sales")
		old := b.get(path)
		b.post(path+"/access", old.revisionAnd("role", "operator", "groups", "finance\nsales")...).goesTo("/accounts")
		b.post("/accounts/groups", "name", "ann", "group", "finance", "remove", "yes").goesTo("/accounts/groups")
		b.post("/accounts/groups", "name", "ann", "group", "audit").goesTo("/accounts/groups")

		b.post(path+"/access", old.revisionAnd("role", "worker", "groups", "finance\r\npost")...).goesTo("/accounts")
		s.wantAccess("ann", "operator: audit|post")

		clash := b.post(path+"/access", old.revisionAnd("role", "viewer", "groups", "finance\nsales\nnew")...)
		clash.is(http.StatusConflict, "was changed to “operator”", `value="viewer" required checked`, "audit\nnew\npost<")
		s.wantAccess("ann", "operator: audit|post")
		b.post(path+"/access", clash.revisionAnd("role", "viewer", "groups", "audit\nnew\npost")...).goesTo("/accounts")
		s.wantAccess("ann", "viewer: audit|new|post")
	})
}

func TestAGroupWithACommaIsAskedAbout(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		const answer = "reading.agents, finance"
		b := s.signedIn(accounts.Admin)
		typed := []string{"name", "ann", "password", password, "role", "worker", "groups", "agents, finance"}
		for _, action := range []string{"/accounts/new-user", "/accounts/new-token"} {
			b.post(action, typed...).is(http.StatusUnprocessableEntity, "2 groups: “agents” and “finance”")
		}
		b.post("/accounts/new-user", append(typed, answer, "several")...).goesTo("/accounts")
		s.wantAccess("ann", "worker: agents|finance")

		const action = "/accounts/users/ann/access"
		b.post(action, "role", "worker", "groups", "a; b", answer, "one").is(http.StatusUnprocessableEntity, "“a; b”")
		b.post(action, append(typed, answer, "one")...).goesTo("/accounts")
		b.post(action, "role", "viewer", "groups", "agents, finance").goesTo("/accounts")
		s.wantAccess("ann", "viewer: agents, finance")
	})
}

func TestAnAdminIsAskedBeforeLockingThemselvesOut(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		const path = "/accounts/users/admin"
		b := s.signedIn(accounts.Admin)
		b.post(path+"/access", "role", "viewer").is(http.StatusUnprocessableEntity, "last admin")
		s.addUser("other", accounts.Admin)
		b.post(path+"/access", "role", "admin", "groups", "a").goesTo("/")
		b.post(path+"/disable").is(http.StatusConflict, "Disable your own account?")
		b.post(path+"/disconnect").is(http.StatusConflict, "Disconnect your own")

		asked := b.post(path+"/access", b.get(path).revisionAnd("role", "viewer", "groups", "a\nb")...)
		asked.is(http.StatusConflict, "Give up your admin role?")
		s.wantAccess("admin", "admin: a")
		b.post(path+"/access", asked.hiddenAnd()...).goesTo("/")
		s.wantAccess("admin", "viewer: a|b")
	})
}

func TestAStaleResourceFormOverwritesNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const path = "/resources?key=bench"
		b := s.signedIn(accounts.Operator)
		save := func(action string, from page, pairs ...string) page {
			return b.post(action, from.revisionAnd(append(pairs, "key", "bench")...)...)
		}
		blank, missing := b.get("/resources"), b.get(path)
		save(path, missing, "capacity", "2", "available", "true").goesTo("/resources")
		save(path, missing, "capacity", "2").is(http.StatusConflict, "was changed to “available”")
		save("/resources?key=", blank, "capacity", "1", "available", "true").is(http.StatusConflict, "set up already")

		old := b.get(path)
		save(path, old, "capacity", "2").goesTo("/resources")
		save(path, old, "capacity", "3", "available", "true").goesTo("/resources")
		b.get("/resources").is(http.StatusOK, "0 of 3 in use", "Unavailable")

		clash := save(path, old, "capacity", "4", "available", "true")
		clash.is(http.StatusConflict, "was changed to “3”", `value="4"`)
		save(path, clash, "capacity", "4").goesTo("/resources")

		for _, was := range []*cases.Resource{nil, {Capacity: 3}, {Capacity: 4, Available: true}} {
			err := s.Cases.ReplaceResource(t.Context(), boss, was, cases.Resource{Key: "bench", Capacity: 9})
			if !problem.Is(err, problem.Changed) {
				t.Errorf("replacing %v gave %v", was, err)
			}
		}
		b.get("/resources").is(http.StatusOK, "0 of 4 in use", "Unavailable")
	})
}

func TestResourcesShowHoldersAndWhatIsMissing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define([]byte(`{key: shop, activities: [
			{key: pack, name: Pack it, group: packers, needs: [bench]}, {key: lift, name: Lift it, needs: [crane]}]}`))
		_, err := s.Cases.PutResource(t.Context(), boss, "bench", cases.ResourceChange{})
		s.check(err)
		started, err := s.Cases.StartCase(t.Context(), boss, cases.NewCase{Definition: "shop", Key: "K-77"})
		s.check(err)
		run{site: s, id: started.ID}.start("pack")

		seen := s.signedIn(accounts.Viewer).get("/resources")
		seen.is(http.StatusOK, "Pack it", "shop · K-77", "boss", "Needed, but not set up", "crane", "Lift it")
		seen.lacks("Pack it · shop</p>")

		worker := s.signedIn(accounts.Worker, "sales")
		hidden := worker.get("/resources")
		hidden.is(http.StatusOK, "1 task of other groups")
		hidden.lacks("K-77", "boss", started.ID)
		s.check(s.Accounts.SetMember(t.Context(), "worker", "packers", true))
		worker.get("/resources").is(http.StatusOK, "K-77")
	})
}

func TestAFailingWebhookShowsToAdmins(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		ctx := t.Context()
		// No job runs in this test, so nothing is sent there.
		_, err := s.Webhooks.Register(ctx, boss, webhooks.WebhookRequest{URL: s.server.URL})
		s.check(err)
		started, err := s.Cases.StartCase(ctx, boss, cases.NewCase{Definition: s.defineClaim(), Key: "C-9"})
		s.check(err)
		run{site: s, id: started.ID}.report()
		admin := s.signedIn(accounts.Admin)
		admin.get("/webhooks/deliveries").is(http.StatusOK, "Settle a claim · C-9")
		admin.get("/tasks").lacks("is failing")

		attempt := func(status string) {
			rows, err := s.Store.Deliveries.List(ctx, store.DeliveryFilter{Limit: 1})
			s.check(err)
			d := rows[0]
			s.check(s.Store.Deliveries.Claim(ctx, d, 1, d.CreatedAt))
			d.Attempts++
			d.Status, d.LastError = status, "it answered 500"
			s.check(s.Store.Deliveries.RecordAttempt(ctx, d, 1))
		}
		attempt(store.Retrying)
		admin.get("/tasks").is(http.StatusOK, "A webhook is failing")
		admin.get("/webhooks").is(http.StatusOK, "Failing", "1 being retried", "It answered 500.")
		s.signedIn(accounts.Operator).get("/tasks").lacks("is failing")

		attempt(store.Delivered)
		admin.get("/tasks").lacks("is failing")
		admin.get("/webhooks").lacks("Failing")
	})
}
