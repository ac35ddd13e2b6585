package ui

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const (
	sessionCookie = "backstitch_session"
	csrfCookie    = "backstitch_csrf"
	flashCookie   = "backstitch_flash"
)

// visit is what every page knows about its request.
type visit struct {
	// actor is zero for someone who is not signed in.
	actor accounts.Actor
	path  string
	csrf  string
	flash string
	// flashTone is set with flash.
	flashTone tone
	// provider is what the OpenID Connect provider is called, if there is one.
	provider string
}

type visitKey struct{}

// visitOf returns the zero visit for a request that was never identified.
func visitOf(ctx context.Context) visit {
	v, _ := ctx.Value(visitKey{}).(visit)
	return v
}

func actor(c echo.Context) accounts.Actor { return visitOf(c.Request().Context()).actor }

// identify puts the visit into the request's context.
func (h *handler) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		v := visit{path: r.URL.Path, csrf: cookie(c, csrfCookie)}
		if h.provider != nil {
			v.provider = h.provider.Name
		}
		if v.csrf == "" {
			v.csrf = rand.Text()
			setCookie(c, csrfCookie, v.csrf)
		}
		if secret := cookie(c, sessionCookie); secret != "" {
			var err error
			v.actor, err = h.accounts.Session(r.Context(), secret)
			if err != nil && !problem.Is(err, problem.Unauthenticated) {
				return err
			}
		}
		c.SetRequest(r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
		return next(c)
	}
}

// becomes makes the rest of a request that of a user who has signed in during it.
func becomes(c echo.Context, user accounts.Actor) {
	ctx := c.Request().Context()
	v := visitOf(ctx)
	v.actor = user
	c.SetRequest(c.Request().WithContext(context.WithValue(ctx, visitKey{}, v)))
}

// enter hands the browser a new session in place of any it had, and goes on to next.
func (h *handler) enter(c echo.Context, session, next string) error {
	if err := h.replaceSession(c, session); err != nil {
		return err
	}
	return redirect(c, localPath(next))
}

// replaceSession sets the cookie even if it fails, since the new session may have cost a link or the old password.
func (h *handler) replaceSession(c echo.Context, session string) error {
	setCookie(c, sessionCookie, session)
	if old := cookie(c, sessionCookie); old != "" {
		return h.accounts.EndSession(c.Request().Context(), old)
	}
	return nil
}

// localPath returns next if no browser can read it as another site's address, and else "/".
func localPath(next string) string {
	misleads := func(r rune) bool { return r <= ' ' || r == '\\' || r == 0x7f }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, misleads) {
		return "/"
	}
	return next
}

func cookie(c echo.Context, name string) string {
	found, err := c.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

// setCookie lasts until the browser closes. An empty value deletes the cookie.
func setCookie(c echo.Context, name, value string) {
	maxAge := 0
	if value == "" {
		maxAge = -1
	}
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure would lose the cookie over plain HTTP.
		Name: name, Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	})
}
