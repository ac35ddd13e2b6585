package ui_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestAdminManagesUsers(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		admin, worker := s.signedIn(accounts.Admin), s.signedIn(accounts.Worker)
		admin.post("/accounts/new-user", "name", "worker", "password", password, "role", "viewer", "groups", "<b>").
			is(http.StatusConflict, `id="field-name-fault"`, `value="worker"`, `value="viewer" required checked`, "&lt;b&gt;")
		admin.post("/accounts/new-user", "name", "a+b@example.com", "password", password, "role", "viewer").goesTo("/accounts")
		admin.get("/accounts/users/a%2Bb%40example.com").is(http.StatusOK, "<h1>a+b@example.com</h1>")

		admin.post("/accounts/users/worker/access", "role", "viewer", "groups", "b\r\na").goesTo("/accounts")
		admin.get("/accounts").is(http.StatusOK, "a, b")
		worker.get("/").goesTo("/cases")
		admin.post("/accounts/users/worker/password", "password", "short").is(http.StatusUnprocessableEntity, "a\nb")
		admin.post("/accounts/users/worker/disable").goesTo("/accounts")
		worker.get("/").goesTo("/sign-in")

		admin.post("/accounts/users/admin/disable").is(http.StatusUnprocessableEntity, "last admin")
		admin.post("/accounts/users/nobody/disable").is(http.StatusNotFound)
	})
}

func TestAdminManagesTokens(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		admin := s.signedIn(accounts.Admin)
		created := admin.post("/accounts/new-token", "name", "orders", "role", "engine")
		secret := regexp.MustCompile(`bst_\w+`).FindString(created.html)
		_, err := s.Accounts.Authenticate(t.Context(), secret)
		s.check(err)
		admin.post("/accounts/tokens/orders/revoke").goesTo("/accounts")
		if _, err := s.Accounts.Authenticate(t.Context(), secret); err == nil {
			t.Error("the revoked token still works")
		}
	})
}
