package admin

import (
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func revokePath(name string) string { return "/accounts/tokens/" + url.PathEscape(name) + "/revoke" }

func (h *handler) showRevokeToken(c echo.Context) error {
	name := kit.Param(c, "name")
	tokens, err := h.accounts.Tokens(c.Request().Context())
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(tokens, func(t accounts.Token) bool { return t.Name == name }) {
		return problem.New(problem.NotFound, "there is no token named %q", name)
	}
	return kit.Show(c, revokeTokenPage(name))
}

func (h *handler) revokeToken(c echo.Context) error {
	name := kit.Param(c, "name")
	if err := h.accounts.RevokeToken(c.Request().Context(), name); err != nil {
		return err
	}
	kit.Flash(c, "Revoked the token %s.", name)
	return kit.Redirect(c, "/accounts")
}
