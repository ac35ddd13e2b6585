package ui

import (
	"github.com/labstack/echo/v4"
)

func (h *handler) signOut(c echo.Context) error {
	if err := h.accounts.SignOut(c.Request().Context(), actor(c), cookie(c, sessionCookie)); err != nil {
		return err
	}
	c.Response().Header().Set("Clear-Site-Data", `"storage"`) // text that a tab has yet to send
	setCookie(c, sessionCookie, "")
	flash(c, "You have signed out.")
	return redirect(c, "/sign-in")
}
