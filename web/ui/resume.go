package ui

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// writerField names who was signed in when a form was shown.
const writerField = "_writer"

var taskAction = regexp.MustCompile(`^/cases/([^/]+)/executions/(\d+)(/abort|/draft|/release)?$`)

// heldForm is a form that arrived after its session had ended. It travels in the
// pages until its writer has signed in again, so a stranger stores nothing.
type heldForm struct {
	action, writer string
	values         url.Values
}

// holdForm returns what a request posted, unless that is nothing, a password, or from another site.
func holdForm(r *http.Request) (heldForm, bool) {
	if r.Method != http.MethodPost || crossOrigin.Check(r) != nil || r.ParseForm() != nil {
		return heldForm{}, false
	}
	held := heldForm{r.URL.RequestURI(), r.PostForm.Get(writerField), maps.Clone(r.PostForm)}
	held.values.Del(csrfField)
	held.values.Del(writerField)
	return held, len(held.values) > 0 && !held.values.Has("password")
}

func (held heldForm) names() []string { return slices.Sorted(maps.Keys(held.values)) }

// texts are the values that someone may want to copy.
func (held heldForm) texts() (texts []string) {
	for _, name := range held.names() {
		if text := held.values.Get(name); strings.TrimSpace(text) != "" && !strings.HasPrefix(name, readingName("")) {
			texts = append(texts, text)
		}
	}
	return texts
}

// resume signs the writer of a held form in, unless they have done that in another tab.
// A task's form becomes their draft, and any other is offered to be sent again.
func (h *handler) resume(c echo.Context) error {
	f, user := posted(c), actor(c)
	values, err := url.ParseQuery(f.Get("held"))
	if err != nil {
		return problem.New(problem.BadRequest, "the form could not be read")
	}
	held := heldForm{localPath(f.Get("to")), f.Get("writer"), values}
	if user.ID == "" || user.Name != held.writer {
		if user, err = h.signInWriter(c, held); err != nil {
			return refuse(c, err, func(f form) templ.Component { return expiredPage(held, f) })
		}
	}
	becomes(c, user)
	if match := taskAction.FindStringSubmatch(held.action); match != nil && user.May(accounts.DoTasks) {
		if t, err := h.loadTask(c, match[1], number(match[2])); err == nil && !t.isDone() {
			if err := h.keepDraft(c, user, t, form{Values: held.values}); err != nil {
				return err
			}
			flashWarning(c, "You are signed in again. What you typed is below, and has not been submitted yet.")
			return redirect(c, t.address())
		}
	}
	return show(c, resendPage(held))
}

func (h *handler) signInWriter(c echo.Context, held heldForm) (accounts.Actor, error) {
	ctx, f := c.Request().Context(), posted(c)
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
