package ui

import (
	"github.com/labstack/echo/v4"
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
	return show(c, accountsPage(users, tokens))
}
