package ui

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func (h *handler) showChangePassword(c echo.Context) error { return show(c, passwordPage(form{})) }

func (h *handler) changePassword(c echo.Context) error {
	f, name := posted(c), actor(c).Name
	password, err := newPassword(f)
	if err != nil {
		return refuse(c, err, passwordPage)
	}
	session, err := h.throttle.guess(c, name, func() (string, error) {
		return h.accounts.ChangePassword(c.Request().Context(), name, f.Get("current"), password)
	})
	if err != nil {
		return refuse(c, err, passwordPage)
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
