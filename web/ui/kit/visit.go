package kit

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/repeats"
)

// SessionCookie holds the secret of a sign-in.
const SessionCookie = "backstitch_session"

const (
	csrfCookie  = "backstitch_csrf"
	flashCookie = "backstitch_flash"
	// sentCookie names the page whose form was last acted on, so that keep.js can forget its text.
	sentCookie = "backstitch_sent"
)

// Visit is what every page knows about its request.
type Visit struct {
	// Actor is zero for someone who is not signed in.
	Actor accounts.Actor
	Path  string
	csrf  string
	// page is the token for [PageField], and sent is the value of sentCookie.
	page, sent string
	flash      string
	// flashTone is set with flash.
	flashTone Tone
	// Provider is what the OpenID Connect provider is called, if there is one.
	Provider string
}

type visitKey struct{}

// VisitOf returns the zero visit for a request that was never identified.
func VisitOf(ctx context.Context) Visit {
	v, _ := ctx.Value(visitKey{}).(Visit)
	return v
}

// Actor returns who is signed in, or the zero actor.
func Actor(c echo.Context) accounts.Actor { return VisitOf(c.Request().Context()).Actor }

// Visits finds out who sends each request.
type Visits struct {
	Accounts *accounts.Service
	Repeats  *repeats.Service
	// Provider is what the OpenID Connect provider is called, if there is one.
	Provider string
}

// identify puts the visit into the request's context.
func (vs *Visits) identify(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		v := Visit{
			Path: r.URL.Path, Provider: vs.Provider,
			csrf: Cookie(c, csrfCookie), page: rand.Text(), sent: Cookie(c, sentCookie),
		}
		if v.csrf == "" {
			v.csrf = rand.Text()
			SetCookie(c, csrfCookie, v.csrf)
		}
		if secret := Cookie(c, SessionCookie); secret != "" {
			var err error
			v.Actor, err = vs.Accounts.Session(r.Context(), secret)
			if err != nil && !problem.Is(err, problem.Unauthenticated) {
				return err
			}
		}
		c.SetRequest(r.WithContext(context.WithValue(r.Context(), visitKey{}, v)))
		return next(c)
	}
}

// Becomes makes the rest of a request that of a user who has signed in during it.
func Becomes(c echo.Context, user accounts.Actor) {
	ctx := c.Request().Context()
	v := VisitOf(ctx)
	v.Actor = user
	c.SetRequest(c.Request().WithContext(context.WithValue(ctx, visitKey{}, v)))
}

// LocalPath returns next if no browser can read it as another site's address, and else "/".
func LocalPath(next string) string {
	misleads := func(r rune) bool { return r <= ' ' || r == '\\' || r == 0x7f }
	if !strings.HasPrefix(next, "/") || strings.HasPrefix(next, "//") || strings.ContainsFunc(next, misleads) {
		return "/"
	}
	return next
}

// Cookie returns a cookie's value, or "".
func Cookie(c echo.Context, name string) string {
	found, err := c.Cookie(name)
	if err != nil {
		return ""
	}
	return found.Value
}

// SetCookie lasts until the browser closes. An empty value deletes the cookie.
func SetCookie(c echo.Context, name, value string) {
	maxAge := 0
	if value == "" {
		maxAge = -1
	}
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure would lose the cookie over plain HTTP.
		Name: name, Value: value, Path: "/", MaxAge: maxAge,
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: c.Scheme() == "https",
	})
}

// Can reports whether the visitor has a permission.
func Can(ctx context.Context, p accounts.Permission) bool { return VisitOf(ctx).Actor.May(p) }
