package admin

import (
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showAccounts(c echo.Context) error {
	users, err := h.accounts.Users(c.Request().Context())
	if err != nil {
		return err
	}
	tokens, err := h.accounts.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	return kit.Show(c, accountsPage(users, tokens))
}
