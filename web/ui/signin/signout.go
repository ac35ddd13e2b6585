package signin

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) signOut(c echo.Context) error {
	if err := h.accounts.SignOut(c.Request().Context(), kit.Actor(c), kit.Cookie(c, kit.SessionCookie)); err != nil {
		return err
	}
	c.Response().Header().Set("Clear-Site-Data", `"storage"`) // text that a tab has yet to send
	kit.SetCookie(c, kit.SessionCookie, "")
	kit.Flash(c, "You have signed out.")
	return kit.Redirect(c, "/sign-in")
}
