package ui

import (
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func (h *handler) showNewUser(c echo.Context) error {
	return show(c, newUserPage(form{Values: url.Values{"role": {string(accounts.Worker)}}}))
}

func (h *handler) createUser(c echo.Context) error {
	f := posted(c)
	role, groups := access(f)
	user, err := h.accounts.CreateUser(c.Request().Context(),
		accounts.NewUser{Name: f.Get("name"), Role: role, Groups: groups, Password: f.Get("password")})
	if err != nil {
		return refuse(c, err, newUserPage)
	}
	flash(c, "Added %s.", user.Name)
	return redirect(c, "/accounts")
}
