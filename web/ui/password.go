package ui

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) showChangePassword(c echo.Context) error {
	connected, err := h.isConnected(c)
	if err != nil {
		return err
	}
	return show(c, passwordPage(form{}, connected))
}

func (h *handler) changePassword(c echo.Context) error {
	connected, err := h.isConnected(c)
	if err != nil {
		return err
	}
	again := func(f form) templ.Component { return passwordPage(f, connected) }
	f, name := posted(c), actor(c).Name
	password, err := newPassword(f)
	if err != nil {
		return refuse(c, err, again)
	}
	session, err := h.throttle.guess(c, name, func() (string, error) {
		return h.accounts.ChangePassword(c.Request().Context(), name, f.Get("current"), password)
	})
	if err != nil {
		return refuse(c, err, again)
	}
	flash(c, "Your password is changed, and you are signed out everywhere else.")
	return h.enter(c, session, "/password")
}

// newPassword reads the controls of newPasswordFields.
func newPassword(f form) (string, error) {
	if f.Get("password") != f.Get("repeat") {
		return "", problem.InField(problem.InvalidRequest, "repeat", "the two passwords differ")
	}
	return f.Get("password"), nil
}
