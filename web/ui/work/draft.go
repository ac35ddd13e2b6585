package work

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (t task) draftKey() accounts.DraftKey {
	return accounts.DraftKey{Case: t.Case, Execution: t.Run.ID}
}

// isDone reports whether the execution has ended with answers or a report, so that no draft is of use.
func (t task) isDone() bool {
	return t.Run.State != recovery.Started && (t.Run.State != recovery.Cancelled || len(t.Run.Outputs) > 0)
}

// draftOf returns the part of a form that belongs to the task, or nil if nothing in it was typed.
func (t task) draftOf(f kit.Form) url.Values {
	e, names := t.editor(), []string{"reason", "suspects", "effect_unknown"}
	if !e.Touched(kit.Form{Values: f.Values}) && !slices.ContainsFunc(names, func(name string) bool { return f.Get(name) != "" }) {
		return nil
	}
	for _, fd := range e.Fields {
		names = append(names, document.ValueName(fd.Key), document.ReadingName(fd.Key))
	}
	draft := url.Values{}
	for _, name := range names {
		if f.Has(name) {
			draft[name] = f.Values[name]
		}
	}
	return draft
}

// keepDraft stores a form as its writer's draft, even if the task has been cancelled or taken from them.
func (h *handler) keepDraft(c echo.Context, writer accounts.Actor, t task, f kit.Form) error {
	if draft := t.draftOf(f); draft != nil && !t.isDone() {
		return h.accounts.SaveDraft(c.Request().Context(), writer, t.draftKey(), draft)
	}
	return h.accounts.DiscardDraft(c.Request().Context(), writer, t.draftKey())
}

// withDraft returns the task's form as its visitor left it.
func (h *handler) withDraft(c echo.Context, t task) (f kit.Form, found bool, err error) {
	f = t.editor().Blank()
	draft, err := h.accounts.Draft(c.Request().Context(), kit.Actor(c), t.draftKey())
	maps.Copy(f.Values, draft)
	return f, draft != nil && !t.isDone(), err
}

// saveDraft answers the page's script with the totals, and a button with the form again.
func (h *handler) saveDraft(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	f := kit.Posted(c)
	if writer := f.Get(kit.WriterField); writer != "" && writer != kit.Actor(c).Name {
		return problem.New(problem.Unauthenticated, "this form was filled in by %s, who is no longer signed in", writer)
	}
	back := t.Address()
	if f.Has("reuse") {
		if t, err = h.withEarlier(c, t); err != nil {
			return err
		}
		t.editor().Reuse(f, f.Get("reuse"))
		back += "#" + kit.FieldID(document.ValueName(f.Get("reuse")))
	}
	if err := h.keepDraft(c, kit.Actor(c), t, f); err != nil {
		return err
	}
	if c.Request().Header.Get("Accept") == echo.MIMEApplicationJSON {
		return c.JSON(http.StatusOK, map[string]any{"open": t.isOpenTo(kit.Actor(c)), "totals": t.totals(f)})
	}
	if !f.Has("reuse") {
		kit.Flash(c, "Your draft is saved. Only you can see it.")
	}
	return kit.Redirect(c, back)
}

func (h *handler) discardDraft(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if err := h.accounts.DiscardDraft(c.Request().Context(), kit.Actor(c), t.draftKey()); err != nil {
		return err
	}
	kit.Flash(c, "Your draft was discarded.")
	return kit.Redirect(c, "/tasks")
}

// cancelledDrafts returns the tasks that ended under the visitor while they had a
// draft. It discards the drafts of tasks that were completed some other way.
func (h *handler) cancelledDrafts(c echo.Context) (cancelled []task, err error) {
	keys, err := h.accounts.Drafts(c.Request().Context(), kit.Actor(c))
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		switch t, err := h.loadTask(c, key.Case, key.Execution); {
		case problem.From(err) != nil: // they have left its group
		case err != nil:
			return nil, err
		case t.isDone():
			if err := h.accounts.DiscardDraftsFor(c.Request().Context(), key); err != nil {
				return nil, err
			}
		case !t.isOpenTo(kit.Actor(c)):
			cancelled = append(cancelled, t)
		}
	}
	return cancelled, nil
}

var taskAction = regexp.MustCompile(`^/cases/([^/]+)/executions/(\d+)(/abort|/draft|/release)?$`)

// keepHeld makes a draft of a form that was sent to a task after its sign-in had ended. It
// returns the address of the task, which is empty if the action is no open task's.
func (h *handler) keepHeld(c echo.Context, action string, values url.Values) (string, error) {
	match := taskAction.FindStringSubmatch(action)
	if match == nil || !kit.Actor(c).May(accounts.DoTasks) {
		return "", nil
	}
	t, err := h.loadTask(c, match[1], kit.Number(match[2]))
	if err != nil && problem.From(err) == nil {
		return "", err
	}
	if isGone := err != nil || t.isDone(); isGone {
		return "", nil
	}
	return t.Address(), h.keepDraft(c, kit.Actor(c), t, kit.Form{Values: values})
}
