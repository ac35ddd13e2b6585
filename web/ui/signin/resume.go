package signin

import (
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// resume signs the writer of a held form in, unless they have done that in another tab.
// A task's form becomes their draft, and any other is offered to be sent again.
func (h *handler) resume(c echo.Context) error {
	f, user := kit.Posted(c), kit.Actor(c)
	values, err := url.ParseQuery(f.Get("held"))
	if err != nil {
		return problem.New(problem.BadRequest, "the form could not be read")
	}
	held := kit.HeldForm{Action: kit.LocalPath(f.Get("to")), Writer: f.Get("writer"), Values: values}
	if user.ID == "" || user.Name != held.Writer {
		if user, err = h.signInWriter(c, held); err != nil {
			return kit.Refuse(c, err, func(f kit.Form) templ.Component { return expiredPage(held, f) })
		}
	}
	kit.Becomes(c, user)
	taskPath, err := h.keepTask(c, held)
	if err != nil {
		return err
	}
	if taskPath == "" {
		return kit.Show(c, resendPage(held))
	}
	kit.FlashWarning(c, "You are signed in again. What you typed is below, and has not been submitted yet.")
	return kit.Redirect(c, taskPath)
}

func (h *handler) signInWriter(c echo.Context, held kit.HeldForm) (accounts.Actor, error) {
	ctx, f := c.Request().Context(), kit.Posted(c)
	if held.Writer != "" && accounts.UserName(f.Get("name")) != held.Writer {
		return accounts.Actor{}, problem.New(problem.Unauthenticated,
			"only %s, who filled in the form, can carry on with it", held.Writer)
	}
	if f.Get("password") == "" {
		return accounts.Actor{}, problem.New(problem.Unauthenticated, "you are not signed in yet")
	}
	session, err := h.throttle.guess(c, f.Get("name"), func() (string, error) {
		return h.accounts.SignIn(ctx, f.Get("name"), f.Get("password"))
	})
	if err == nil {
		err = h.replaceSession(c, session)
	}
	if err != nil {
		return accounts.Actor{}, err
	}
	return h.accounts.Session(ctx, session)
}
