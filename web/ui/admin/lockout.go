package admin

import (
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// lockout is a change to an admin's own account that they could not take back. An action returns it to ask first.
type lockout struct{ question, consequence, button string }

func (l *lockout) Error() string { return l.question }

var (
	ownDisabling = &lockout{
		"Disable your own account?",
		"You are signed out at once, and cannot sign in until another admin enables you.",
		"Disable my account",
	}
	ownDemotion = &lockout{
		"Give up your admin role?",
		"You can no longer manage accounts, and only another admin can give the role back.",
		"Give up the role",
	}
	ownDisconnection = &lockout{
		"Disconnect your own single sign-on?",
		"You are signed out at once, and can then sign in only with a password. Set one first if you have none.",
		"Disconnect me",
	}
)

const confirmedField = "confirmed"

func mustAsk(c echo.Context, user accounts.User) bool {
	return user.ID == kit.Actor(c).ID && !kit.Posted(c).Has(confirmedField)
}

// askBeforeLeaving returns the question if it is yet to be answered. The last admin is refused without it.
func (h *handler) askBeforeLeaving(c echo.Context, user accounts.User, question *lockout) error {
	if !mustAsk(c, user) {
		return nil
	}
	if err := h.accounts.RefuseLastAdmin(c.Request().Context(), user.Name); err != nil {
		return err
	}
	return question
}

// controlsOf names the controls of a posted form, without the fields that the kit adds.
func controlsOf(f kit.Form) []string {
	return kit.Where(slices.Sorted(maps.Keys(f.Values)), func(name string) bool { return !strings.HasPrefix(name, "_") })
}
