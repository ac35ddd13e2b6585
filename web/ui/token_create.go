package ui

import (
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func (h *handler) showNewToken(c echo.Context) error {
	return show(c, newTokenPage(form{Values: url.Values{"role": {string(accounts.Engine)}}}))
}

// createToken answers with the secret itself: a redirect would have to keep it somewhere.
func (h *handler) createToken(c echo.Context) error {
	f := posted(c)
	name := strings.TrimSpace(f.Get("name"))
	role, groups := access(f)
	secret, err := h.accounts.CreateToken(c.Request().Context(), name, role, groups)
	if err != nil {
		return refuse(c, err, newTokenPage)
	}
	return show(c, tokenCreatedPage(name, secret))
}
