package signin

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// heldForm is a form that arrived after its session had ended. It travels in the
// pages until its writer has signed in again, so a stranger stores nothing.
type heldForm struct {
	action, writer string
	values         url.Values
}

// holdForm returns what a request posted, unless that is nothing, a password, or from another site.
func holdForm(r *http.Request) (heldForm, bool) {
	if r.Method != http.MethodPost || kit.CrossOrigin.Check(r) != nil || r.ParseForm() != nil {
		return heldForm{}, false
	}
	held := heldForm{r.URL.RequestURI(), r.PostForm.Get(kit.WriterField), maps.Clone(r.PostForm)}
	held.values.Del(kit.CSRFField)
	held.values.Del(kit.WriterField)
	return held, len(held.values) > 0 && !held.values.Has("password")
}

func (held heldForm) names() []string { return slices.Sorted(maps.Keys(held.values)) }

// texts are the values that someone may want to copy.
func (held heldForm) texts() (texts []string) {
	for _, name := range held.names() {
		if text := held.values.Get(name); strings.TrimSpace(text) != "" && !strings.HasPrefix(name, document.ReadingName("")) {
			texts = append(texts, text)
		}
	}
	return texts
}

// resume signs the writer of a held form in, unless they have done that in another tab.
// A task's form becomes their draft, and any other is offered to be sent again.
func (h *handler) resume(c echo.Context) error {
	f, user := kit.Posted(c), kit.Actor(c)
	values, err := url.ParseQuery(f.Get("held"))
	if err != nil {
		return problem.New(problem.BadRequest, "the form could not be read")
	}
	held := heldForm{kit.LocalPath(f.Get("to")), f.Get("writer"), values}
	if user.ID == "" || user.Name != held.writer {
		if user, err = h.signInWriter(c, held); err != nil {
			return kit.Refuse(c, err, func(f kit.Form) templ.Component { return expiredPage(held, f) })
		}
	}
	kit.Becomes(c, user)
	taskPath, err := h.keepTask(c, held.action, held.values)
	if err != nil {
		return err
	}
	if taskPath == "" {
		return kit.Show(c, resendPage(held))
	}
	kit.FlashWarning(c, "You are signed in again. What you typed is below, and has not been submitted yet.")
	return kit.Redirect(c, taskPath)
}

func (h *handler) signInWriter(c echo.Context, held heldForm) (accounts.Actor, error) {
	ctx, f := c.Request().Context(), kit.Posted(c)
	if held.writer != "" && accounts.UserName(f.Get("name")) != held.writer {
		return accounts.Actor{}, problem.New(problem.Unauthenticated, "only %s, who filled in the form, can carry on with it", held.writer)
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

// Required sends a stranger to sign in, and afterwards back to where they were.
// A form that they sent is kept for them meanwhile.
func Required(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if kit.Actor(c).ID != "" {
			return next(c)
		}
		r, back := c.Request(), ""
		if held, ok := holdForm(r); ok {
			return kit.Render(c, http.StatusUnauthorized, expiredPage(held, kit.Form{Values: url.Values{"name": {held.writer}}}))
		}
		if r.Method == http.MethodGet {
			back = r.URL.RequestURI()
		} else if from, err := url.Parse(r.Referer()); err == nil && from.Host == r.Host {
			back = from.RequestURI()
		}
		return kit.Redirect(c, kit.WithNext("/sign-in", back))
	}
}
