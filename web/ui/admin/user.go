package admin

import (
	"maps"
	"net/url"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// UserPath is the address of the page on which an admin manages a user.
func UserPath(name string) string { return "/accounts/users/" + url.PathEscape(name) }

// addressedUser returns the user in the address, and the providers through which they can sign in.
func (h *handler) addressedUser(c echo.Context) (user accounts.User, issuers []string, err error) {
	if user, err = h.accounts.User(c.Request().Context(), kit.Param(c, "name")); err == nil {
		issuers, err = h.accounts.Issuers(c.Request().Context(), user.Actor)
	}
	return user, issuers, err
}

func (h *handler) showUser(c echo.Context) error {
	user, issuers, err := h.addressedUser(c)
	if err != nil {
		return err
	}
	return kit.Show(c, userPage(user, issuers, kit.Form{Values: accessValues(user)}))
}

// changeUser runs one of the user page's actions. done has a verb for the user's name.
func (h *handler) changeUser(c echo.Context, done string, change func(name string) error) error {
	user, issuers, err := h.addressedUser(c)
	if err != nil {
		return err
	}
	if err := change(user.Name); err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component {
			values := accessValues(user) // for the forms that were not sent
			maps.Copy(values, f.Values)
			f.Values = values
			return userPage(user, issuers, f)
		})
	}
	kit.Flash(c, done, user.Name)
	if user.ID == kit.Actor(c).ID {
		return kit.Redirect(c, "/") // they may no longer be an admin
	}
	return kit.Redirect(c, "/accounts")
}

func (h *handler) setAccess(c echo.Context) error {
	return h.changeUser(c, "Saved the role and groups of %s.", func(name string) error {
		role, groups := access(kit.Posted(c))
		return h.accounts.SetAccess(c.Request().Context(), name, role, groups)
	})
}

func (h *handler) resetPassword(c echo.Context) error {
	return h.changeUser(c, "Reset the password of %s, who must sign in again.", func(name string) error {
		return h.accounts.SetPassword(c.Request().Context(), name, kit.Posted(c).Get("password"))
	})
}

func (h *handler) disableUser(c echo.Context) error {
	return h.changeUser(c, "Disabled %s.", func(name string) error {
		return h.accounts.SetDisabled(c.Request().Context(), name, true)
	})
}

func (h *handler) enableUser(c echo.Context) error {
	return h.changeUser(c, "Enabled %s.", func(name string) error {
		return h.accounts.SetDisabled(c.Request().Context(), name, false)
	})
}

// access reads the controls of accessFields.
func access(f kit.Form) (accounts.Role, []string) {
	return accounts.Role(f.Get("role")), strings.Split(f.Get("groups"), "\n")
}

func accessValues(user accounts.User) url.Values {
	return url.Values{"role": {string(user.Role)}, "groups": {strings.Join(user.Groups, "\n")}}
}

func (h *handler) disconnectUser(c echo.Context) error {
	return h.changeUser(c, "Disconnected %s, who must sign in again.", func(name string) error {
		return h.accounts.Disconnect(c.Request().Context(), name)
	})
}
