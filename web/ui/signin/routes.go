// Package signin is the pages for setting up, signing in and out, and changing a password.
package signin

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/sso"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type handler struct {
	accounts *accounts.Service
	// provider is nil unless people may sign in by OpenID Connect.
	provider *sso.Provider
	throttle *throttle
	keepTask kit.Keeper
}

// Mount adds the pages.
func Mount(anyone kit.Routes, s *app.Services, provider *sso.Provider, keepTask kit.Keeper) {
	h := &handler{
		accounts: s.Accounts,
		provider: provider,
		throttle: newThrottle(),
		keepTask: keepTask,
	}

	anyone.Get("/sign-in", h.showSignIn)
	anyone.PostRepeatable("/sign-in", h.signIn)
	anyone.Get("/sign-in/:secret", h.signInByLink)
	anyone.PostRepeatable("/resume", h.resume)
	anyone.PostRepeatable("/sign-out", h.signOut)
	anyone.Get("/set-up/:secret", h.showSetUp)
	anyone.Post("/set-up/:secret", h.setUp)

	user := anyone.With(Required)
	user.Get("/password", h.showChangePassword)
	user.Post("/password", h.changePassword)

	if provider != nil {
		anyone.Get("/oidc/start", h.startOIDC)
		anyone.Get(CallbackPath, h.finishOIDC)
		user.Post("/oidc/connect", h.connectOIDC)
	}
}
