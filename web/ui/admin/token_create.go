package admin

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showNewToken(c echo.Context) error {
	return kit.Show(c, newTokenPage(kit.Form{Values: url.Values{"role": {string(accounts.Engine)}}}))
}

// createToken answers with the secret itself: a redirect would have to keep it somewhere.
func (h *handler) createToken(c echo.Context) error {
	f := kit.Posted(c)
	name := strings.TrimSpace(f.Get("name"))
	role, groups, err := access(f, nil)
	if err != nil {
		return kit.Refuse(c, err, newTokenPage)
	}
	secret, err := h.accounts.CreateToken(c.Request().Context(), name, role, groups)
	if err != nil {
		return kit.Refuse(c, err, newTokenPage)
	}
	return kit.Show(c, tokenCreatedPage(name, secret))
}
