package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) showSetUp(c echo.Context) error {
	secret := c.Param("secret")
	if err := h.accounts.CheckSetupLink(c.Request().Context(), secret); err != nil {
		return err
	}
	return show(c, setUpPage(form{}, secret))
}

func (h *handler) setUp(c echo.Context) error {
	f, secret := posted(c), c.Param("secret")
	password, err := newPassword(f)
	var session string
	if err == nil {
		session, err = h.accounts.SetUp(c.Request().Context(), secret, f.Get("name"), password)
	}
	if problem.Is(err, problem.NotFound) {
		return err
	} else if err != nil {
		return refuse(c, err, func(f form) templ.Component { return setUpPage(f, secret) })
	}
	flash(c, "Backstitch is set up. Next, add the people and programs that will use it.")
	return h.enter(c, session, "/accounts")
}
