package ui_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestOnlyAdminsReachAccounts(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		routes := s.server.Config.Handler.(*echo.Echo).Routes()
		for _, role := range []accounts.Role{accounts.Viewer, accounts.Worker, accounts.Engine, accounts.Operator} {
			user, stranger := s.signedIn(role), s.stranger()
			for _, route := range routes {
				if strings.HasPrefix(route.Path, "/accounts") {
					path := strings.ReplaceAll(route.Path, ":name", string(role))
					user.send(route.Method, path, url.Values{"_csrf": {user.csrf}}).is(http.StatusForbidden, "role may not")
					stranger.send(route.Method, path, url.Values{"_csrf": {stranger.csrf}}).is(http.StatusSeeOther)
				}
			}
		}
	})
}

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
