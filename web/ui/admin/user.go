package admin

import (
	"errors"
	"maps"
	"net/http"
	"net/url"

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
	return kit.Show(c, userPage(user, issuers, accessForm(user)))
}

// changeUser runs one of the user page's actions. done has a verb for the user's name.
func (h *handler) changeUser(c echo.Context, done string, change func(accounts.User) error) error {
	user, issuers, err := h.addressedUser(c)
	if err != nil {
		return err
	}
	err = change(user)
	if question, asks := errors.AsType[*lockout](err); asks {
		page := lockoutPage(question, user, c.Request().URL.EscapedPath(), kit.Posted(c))
		return kit.Render(c, http.StatusConflict, page) // as a refusal, which leaves what was typed in the tab
	} else if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component {
			values := accessForm(user).Values // for the forms that were not sent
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
	return h.changeUser(c, "Saved the role and groups of %s.", func(user accounts.User) error {
		f := kit.Posted(c)
		if err := mergeAccess(f, user); err != nil {
			return err
		}
		role, groups, err := access(f, user.Groups)
		if err != nil {
			return err
		}
		if role != accounts.Admin {
			if err := h.askBeforeLeaving(c, user, ownDemotion); err != nil {
				return err
			}
		}
		return h.accounts.SetAccess(c.Request().Context(), user, role, groups)
	})
}

func (h *handler) resetPassword(c echo.Context) error {
	return h.changeUser(c, "Reset the password of %s, who must sign in again.", func(user accounts.User) error {
		return h.accounts.SetPassword(c.Request().Context(), user.Name, kit.Posted(c).Get("password"))
	})
}

func (h *handler) disableUser(c echo.Context) error {
	return h.changeUser(c, "Disabled %s.", func(user accounts.User) error {
		if err := h.askBeforeLeaving(c, user, ownDisabling); err != nil {
			return err
		}
		return h.accounts.SetDisabled(c.Request().Context(), user.Name, true)
	})
}

func (h *handler) enableUser(c echo.Context) error {
	return h.changeUser(c, "Enabled %s.", func(user accounts.User) error {
		return h.accounts.SetDisabled(c.Request().Context(), user.Name, false)
	})
}

func (h *handler) disconnectUser(c echo.Context) error {
	return h.changeUser(c, "Disconnected %s, who must sign in again.", func(user accounts.User) error {
		if mustAsk(c, user) {
			return ownDisconnection
		}
		return h.accounts.Disconnect(c.Request().Context(), user.Name)
	})
}
