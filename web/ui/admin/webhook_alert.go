package admin

import (
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/webhooks"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// WebhookAlert has every page tell an admin of a failing webhook, but for those that show which one it is.
func WebhookAlert(s *webhooks.Service) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			r, actor := c.Request(), kit.Actor(c)
			if r.Method != http.MethodGet || !actor.May(accounts.Administer) || strings.HasPrefix(c.Path(), "/webhooks") {
				return next(c)
			}
			failing, err := s.AnyFailing(r.Context(), actor)
			if err != nil {
				return err
			}
			if failing {
				kit.SetAlert(c, kit.Alert{
					Text: "A webhook is failing, so a program is not told what happens to its cases.",
					Link: "See which one", Href: "/webhooks",
				})
			}
			return next(c)
		}
	}
}
