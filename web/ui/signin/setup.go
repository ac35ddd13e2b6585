package signin

import (
	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showSetUp(c echo.Context) error {
	secret := c.Param("secret")
	if err := h.accounts.CheckSetupLink(c.Request().Context(), secret); err != nil {
		return err
	}
	return kit.Show(c, setUpPage(kit.Form{}, secret))
}

func (h *handler) setUp(c echo.Context) error {
	f, secret := kit.Posted(c), c.Param("secret")
	password, err := newPassword(f)
	var session string
	if err == nil {
		session, err = h.accounts.SetUp(c.Request().Context(), secret, f.Get("name"), password)
	}
	if problem.Is(err, problem.NotFound) {
		return err
	} else if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return setUpPage(f, secret) })
	}
	kit.Flash(c, "Backstitch is set up. Next, add the people and programs that will use it.")
	return h.enter(c, session, "/accounts")
}

// SetupPath is the address for a secret from [accounts.Service.SetupLink].
func SetupPath(secret string) string { return "/set-up/" + secret }
