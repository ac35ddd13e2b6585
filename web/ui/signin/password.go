package signin

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showChangePassword(c echo.Context) error {
	connected, err := h.isConnected(c)
	if err != nil {
		return err
	}
	return kit.Show(c, passwordPage(kit.Form{}, connected))
}

func (h *handler) changePassword(c echo.Context) error {
	connected, err := h.isConnected(c)
	if err != nil {
		return err
	}
	again := func(f kit.Form) templ.Component { return passwordPage(f, connected) }
	f, name := kit.Posted(c), kit.Actor(c).Name
	password, err := newPassword(f)
	if err != nil {
		return kit.Refuse(c, err, again)
	}
	session, err := h.throttle.guess(c, name, func() (string, error) {
		return h.accounts.ChangePassword(c.Request().Context(), name, f.Get("current"), password)
	})
	if err != nil {
		return kit.Refuse(c, err, again)
	}
	kit.Flash(c, "Your password is changed, and you are signed out everywhere else.")
	return h.enter(c, session, "/password")
}

// newPassword reads the controls of newPasswordFields.
func newPassword(f kit.Form) (string, error) {
	if f.Get("password") != f.Get("repeat") {
		return "", problem.InField(problem.InvalidRequest, "repeat", "the two passwords differ")
	}
	return f.Get("password"), nil
}
