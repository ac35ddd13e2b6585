package admin

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showNewUser(c echo.Context) error {
	return kit.Show(c, newUserPage(kit.Form{Values: url.Values{"role": {string(accounts.Worker)}}}))
}

func (h *handler) createUser(c echo.Context) error {
	f := kit.Posted(c)
	role, groups, err := access(f, nil)
	if err != nil {
		return kit.Refuse(c, err, newUserPage)
	}
	user, err := h.accounts.CreateUser(c.Request().Context(),
		accounts.NewUser{Name: f.Get("name"), Role: role, Groups: groups, Password: f.Get("password")})
	if err != nil {
		return kit.Refuse(c, err, newUserPage)
	}
	kit.Flash(c, "Added %s.", user.Name)
	return kit.Redirect(c, "/accounts")
}
