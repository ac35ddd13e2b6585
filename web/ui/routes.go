package ui

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// routes adds pages that share their guards. Unlike an echo group it claims no
// other address, so those still get a 404 or 405.
type routes struct {
	echo   *echo.Echo
	guards []echo.MiddlewareFunc
}

func (h *handler) routes(e *echo.Echo) routes {
	return routes{echo: e, guards: []echo.MiddlewareFunc{h.identify}}
}

func (r routes) with(guard echo.MiddlewareFunc) routes {
	return routes{echo: r.echo, guards: append(slices.Clip(r.guards), guard)}
}

func (r routes) get(path string, page echo.HandlerFunc) { r.echo.GET(path, page, r.guards...) }

// post runs action only for a form from one of our own pages.
func (r routes) post(path string, action echo.HandlerFunc) {
	r.echo.POST(path, action, r.with(checkForm).guards...)
}

// signedIn sends a stranger to sign in, and afterwards back to where they were.
// A form that they sent is kept for them meanwhile.
func signedIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if actor(c).ID != "" {
			return next(c)
		}
		r, back := c.Request(), ""
		if held, ok := holdForm(r); ok {
			return render(c, http.StatusUnauthorized, expiredPage(held, form{Values: url.Values{"name": {held.writer}}}))
		}
		if r.Method == http.MethodGet {
			back = r.URL.RequestURI()
		} else if from, err := url.Parse(r.Referer()); err == nil && from.Host == r.Host {
			back = from.RequestURI()
		}
		return redirect(c, withNext("/sign-in", back))
	}
}

// may refuses every role that lacks the permission.
func may(p accounts.Permission) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := actor(c).Require(p); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// param returns a path parameter unescaped, which echo does only for some paths.
func param(c echo.Context, name string) string {
	value := c.Param(name)
	if plain, err := url.PathUnescape(value); err == nil && c.Request().URL.RawPath != "" {
		return plain
	}
	return value
}
