package signin

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// enter hands the browser a new session in place of any it had, and goes on to next.
func (h *handler) enter(c echo.Context, session, next string) error {
	if err := h.replaceSession(c, session); err != nil {
		return err
	}
	return kit.Redirect(c, kit.LocalPath(next))
}

// replaceSession sets the cookie even if it fails, since the new session may have cost a link or the old password.
func (h *handler) replaceSession(c echo.Context, session string) error {
	kit.SetCookie(c, kit.SessionCookie, session)
	if old := kit.Cookie(c, kit.SessionCookie); old != "" {
		return h.accounts.EndSession(c.Request().Context(), old)
	}
	return nil
}
