package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
)

func (h *handler) showSignIn(c echo.Context) error {
	next := localPath(c.QueryParam("next"))
	if actor(c).ID != "" {
		return redirect(c, next)
	}
	return show(c, signInPage(form{}, next))
}

func (h *handler) signIn(c echo.Context) error {
	f, next := posted(c), localPath(c.QueryParam("next"))
	session, err := h.throttle.guess(c, f.Get("name"), func() (string, error) {
		return h.accounts.SignIn(c.Request().Context(), f.Get("name"), f.Get("password"))
	})
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return signInPage(f, next) })
	}
	return h.enter(c, session, next)
}
