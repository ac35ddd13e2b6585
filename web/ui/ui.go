// Package ui is Backstitch's pages. They are rendered on the server and work
// without JavaScript.
//
// Each action has a Go file that parses, calls and responds, and each page a
// templ file. Run `make generate` after editing the latter.
package ui

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/automation"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/sso"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
)

// Config is what the pages are made of.
type Config struct {
	*app.Services
	// Provider is nil unless people may sign in by OpenID Connect.
	Provider *sso.Provider
}

type handler struct {
	accounts    *accounts.Service
	automation  *automation.Service
	caseLog     *caselog.Log
	cases       *cases.Service
	catalog     *definitions.Catalog
	definitions *definitions.Service
	history     *history.Service
	inbox       *inbox.Service
	batches     *batches.Service
	webhooks    *webhooks.Service
	provider    *sso.Provider
	throttle    *throttle
}

// Mount adds the pages to e, and returns the function that shows an error as a page.
func Mount(e *echo.Echo, cfg Config) (errorPage func(echo.Context, error) error) {
	h := &handler{
		accounts: cfg.Accounts, automation: cfg.Automation, caseLog: cfg.CaseLog, cases: cfg.Cases,
		catalog: cfg.Catalog, definitions: cfg.Definitions, history: cfg.History, inbox: cfg.Inbox,
		batches: cfg.Batches, webhooks: cfg.Webhooks, provider: cfg.Provider, throttle: newThrottle(),
	}
	e.Match([]string{http.MethodGet, http.MethodHead}, "/static/:file", serveStatic)

	anyone := h.routes(e)
	anyone.get("/sign-in", h.showSignIn)
	anyone.post("/sign-in", h.signIn)
	anyone.get("/sign-in/:secret", h.signInByLink)
	anyone.post("/resume", h.resume)
	h.mountOIDC(anyone)
	anyone.post("/sign-out", h.signOut)
	anyone.get("/set-up/:secret", h.showSetUp)
	anyone.post("/set-up/:secret", h.setUp)

	user := anyone.with(signedIn)
	user.get("/", home)
	user.get("/password", h.showChangePassword)
	user.post("/password", h.changePassword)
	h.mountCases(user)
	h.mountOverviews(user)
	h.mountAdmin(user)

	admin := user.with(may(accounts.Administer))
	h.mountImport(admin)
	admin.get("/accounts", h.showAccounts)
	admin.get("/accounts/new-user", h.showNewUser)
	admin.post("/accounts/new-user", h.createUser)
	admin.get("/accounts/users/:name", h.showUser)
	admin.post("/accounts/users/:name/access", h.setAccess)
	admin.post("/accounts/users/:name/password", h.resetPassword)
	admin.post("/accounts/users/:name/disable", h.disableUser)
	admin.post("/accounts/users/:name/enable", h.enableUser)
	admin.get("/accounts/new-token", h.showNewToken)
	admin.post("/accounts/new-token", h.createToken)
	admin.get("/accounts/tokens/:name/revoke", h.showRevokeToken)
	admin.post("/accounts/tokens/:name/revoke", h.revokeToken)

	return h.showError
}

// SetupPath is the address for a secret from [accounts.Service.SetupLink].
func SetupPath(secret string) string { return "/set-up/" + secret }

// UserPath is the address of the page on which an admin manages a user.
func UserPath(name string) string { return userPath(name) }

// SignInPath is the address for a secret from [accounts.Service.SignInLink].
// Opening it signs in and goes on to the path next, which may be empty.
func SignInPath(secret, next string) string { return withNext("/sign-in/"+secret, next) }

func withNext(path, next string) string {
	if next == "" || next == "/" {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}
