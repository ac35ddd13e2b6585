package signin

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// Required sends a stranger to sign in, and afterwards back to where they were. A form that they sent
// is held for them meanwhile. So is one that was filled in by another user than is signed in now.
func Required(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		user := kit.Actor(c)
		held, isHeld := kit.Hold(c.Request())
		isAnothers := held.Writer != "" && held.Writer != user.Name
		switch {
		case user.ID != "" && !isAnothers:
			return next(c)
		case isHeld:
			credentials := kit.Form{Values: url.Values{"name": {held.Writer}}}
			return kit.Render(c, http.StatusUnauthorized, expiredPage(held, credentials))
		case user.ID != "":
			return problem.New(problem.Unauthenticated, "this page was opened by %s, who is no longer signed in", held.Writer)
		default:
			return kit.Redirect(c, kit.WithNext("/sign-in", wayBack(c.Request())))
		}
	}
}

// wayBack is the address of the page that a request asks for, or that its form is on. It may be empty.
func wayBack(r *http.Request) string {
	if r.Method == http.MethodGet {
		return r.URL.RequestURI()
	}
	if from, err := url.Parse(r.Referer()); err == nil && from.Host == r.Host {
		return from.RequestURI()
	}
	return ""
}
