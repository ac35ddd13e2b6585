// Package kit is what every page is made of: the frame, forms and their controls, lists, and
// the way from a request to an answer. It knows nothing of cases.
package kit

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

// Routes adds pages that share their guards. Unlike an echo group it claims no
// other address, so those still get a 404 or 405.
type Routes struct {
	echo   *echo.Echo
	visits *Visits
	guards []echo.MiddlewareFunc
}

// Routes returns routes that anyone may use.
func (vs *Visits) Routes(e *echo.Echo) Routes {
	return Routes{echo: e, visits: vs, guards: []echo.MiddlewareFunc{vs.identify, vs.onceAcrossSignOut}}
}

// With returns routes that have one more guard.
func (r Routes) With(guard echo.MiddlewareFunc) Routes {
	r.guards = append(slices.Clip(r.guards), guard)
	return r
}

// For returns routes that refuse every role that lacks the permission.
func (r Routes) For(p accounts.Permission) Routes {
	return r.With(func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if err := Actor(c).Require(p); err != nil {
				return err
			}
			return next(c)
		}
	})
}

// Get adds a page.
func (r Routes) Get(path string, page echo.HandlerFunc) { r.echo.GET(path, page, r.guards...) }

// Post runs action only for a form from one of our own pages. A repeat of that form gets the first answer.
func (r Routes) Post(path string, action echo.HandlerFunc) {
	r.PostRepeatable(path, r.visits.once(action))
}

// PostRepeatable is [Routes.Post] for an action that comes to the same however often it runs.
func (r Routes) PostRepeatable(path string, action echo.HandlerFunc) {
	r.echo.POST(path, action, r.With(checkForm).guards...)
}

// WithNext adds to a path the address to go on to afterwards.
func WithNext(path, next string) string {
	if next == "" || next == "/" {
		return path
	}
	return path + "?next=" + url.QueryEscape(next)
}
