// Package ui is Backstitch's pages. They are rendered on the server and work without JavaScript.
//
// Each area has a package, which imports no other area. In it, each action has a Go file that parses,
// calls and responds, and each page a templ file. Run `make generate` after editing the latter.
// The areas share [kit], and for what they show of cases, the packages caseview, document and drawing.
package ui

import (
	"log/slog"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/sso"
	"github.com/backstitch-bpm/backstitch/web/ui/admin"
	"github.com/backstitch-bpm/backstitch/web/ui/assets"
	"github.com/backstitch-bpm/backstitch/web/ui/batches"
	"github.com/backstitch-bpm/backstitch/web/ui/cases"
	"github.com/backstitch-bpm/backstitch/web/ui/definitions"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/incidents"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
	"github.com/backstitch-bpm/backstitch/web/ui/plans"
	"github.com/backstitch-bpm/backstitch/web/ui/signin"
	"github.com/backstitch-bpm/backstitch/web/ui/work"
)

// Config is what the pages are made of.
type Config struct {
	*app.Services
	// Provider is nil unless people may sign in by OpenID Connect.
	Provider *sso.Provider
	Logger   *slog.Logger
}

// Mount adds the pages to e, and returns the function that shows an error as a page.
func Mount(e *echo.Echo, cfg Config) (errorPage func(echo.Context, error) error) {
	assets.Mount(e)

	visits := &kit.Visits{Accounts: cfg.Accounts, Repeats: cfg.Repeats}
	if cfg.Provider != nil {
		visits.Provider = cfg.Provider.Name
	}
	anyone := visits.Routes(e)
	user := anyone.With(signin.Required).With(admin.WebhookAlert(cfg.Webhooks)).With(document.NoteCase)

	user.Get("/", kit.Home)
	document.Mount(user)
	document.MountFiles(user, cfg.Cases, cfg.Logger)
	keepTask := work.Mount(user, cfg.Services)
	signin.Mount(anyone, cfg.Services, cfg.Provider, keepTask)
	cases.Mount(user, cfg.Services)
	incidents.Mount(user, cfg.Services)
	plans.Mount(user, cfg.Services)
	batches.Mount(user, cfg.Services)
	definitions.Mount(user, cfg.Services)
	admin.Mount(user, cfg.Services)

	return visits.ShowError
}

// MayAttachFiles reports whether a request is a form whose files are values. A definition's file is not: its page reads it.
func MayAttachFiles(r *http.Request) bool {
	area, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	return r.Method == http.MethodPost && (area == "cases" || area == "batches" || area == "files") &&
		strings.HasPrefix(r.Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm)
}

// StoreFiles has the files of such a form stored while its body is read, which then gives only text.
func (cfg Config) StoreFiles(c echo.Context) error {
	return kit.FileForms{Accounts: cfg.Accounts, Files: cfg.Files, Logger: cfg.Logger}.Flatten(c)
}

// CallbackPath is where an OpenID Connect provider sends the browser back to.
const CallbackPath = signin.CallbackPath

// SetupPath is the address for a secret from accounts.Service.SetupLink.
func SetupPath(secret string) string { return signin.SetupPath(secret) }

// UserPath is the address of the page on which an admin manages a user.
func UserPath(name string) string { return admin.UserPath(name) }

// SignInPath is the address for a secret from accounts.Service.SignInLink.
// Opening it signs in and goes on to the path next, which may be empty.
func SignInPath(secret, next string) string { return kit.WithNext("/sign-in/"+secret, next) }
