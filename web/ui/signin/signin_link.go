package signin

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// signInByLink lets someone who is still signed in follow a spent link again.
func (h *handler) signInByLink(c echo.Context) error {
	next := c.QueryParam("next")
	session, err := h.accounts.SignInByLink(c.Request().Context(), c.Param("secret"))
	switch {
	case problem.Is(err, problem.NotFound) && kit.Actor(c).ID != "":
		return kit.Redirect(c, kit.LocalPath(next))
	case err != nil:
		return err
	default:
		return h.enter(c, session, next)
	}
}
