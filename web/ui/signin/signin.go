package signin

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showSignIn(c echo.Context) error {
	next := kit.LocalPath(c.QueryParam("next"))
	if kit.Actor(c).ID != "" {
		return kit.Redirect(c, next)
	}
	return kit.Show(c, signInPage(kit.Form{}, next))
}

func (h *handler) signIn(c echo.Context) error {
	f, next := kit.Posted(c), kit.LocalPath(c.QueryParam("next"))
	session, err := h.throttle.guess(c, f.Get("name"), func() (string, error) {
		return h.accounts.SignIn(c.Request().Context(), f.Get("name"), f.Get("password"))
	})
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return signInPage(f, next) })
	}
	return h.enter(c, session, next)
}
