package ui

import (
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func (t task) draftKey() accounts.DraftKey {
	return accounts.DraftKey{Case: t.Case, Execution: t.run.ID}
}

// isDone reports whether the execution has ended with answers or a report, so that no draft is of use.
func (t task) isDone() bool {
	return t.run.State != recovery.Started && (t.run.State != recovery.Cancelled || len(t.run.Outputs) > 0)
}

// draftOf returns the part of a form that belongs to the task, or nil if nothing in it was typed.
func (t task) draftOf(f form) url.Values {
	e, names := t.editor(), []string{"reason", "suspects", "effect_unknown"}
	if !e.touched(form{Values: f.Values}) && !slices.ContainsFunc(names, func(name string) bool { return f.Get(name) != "" }) {
		return nil
	}
	for _, fd := range e.fields {
		names = append(names, valueName(fd.Key), readingName(fd.Key))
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
func (h *handler) keepDraft(c echo.Context, writer accounts.Actor, t task, f form) error {
	if draft := t.draftOf(f); draft != nil && !t.isDone() {
		return h.accounts.SaveDraft(c.Request().Context(), writer, t.draftKey(), draft)
	}
	return h.accounts.DiscardDraft(c.Request().Context(), writer, t.draftKey())
}

// withDraft returns the task's form as its visitor left it.
func (h *handler) withDraft(c echo.Context, t task) (f form, found bool, err error) {
	f = t.editor().blank()
	draft, err := h.accounts.Draft(c.Request().Context(), actor(c), t.draftKey())
	maps.Copy(f.Values, draft)
	return f, draft != nil && !t.isDone(), err
}

// saveDraft answers the page's script with the totals, and a button with the form again.
func (h *handler) saveDraft(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	f := posted(c)
	if writer := f.Get(writerField); writer != "" && writer != actor(c).Name {
		return problem.New(problem.Unauthenticated, "this form was filled in by %s, who is no longer signed in", writer)
	}
	back := t.address()
	if f.Has("reuse") {
		if t, err = h.withEarlier(c, t); err != nil {
			return err
		}
		t.editor().reuse(f, f.Get("reuse"))
		back += "#" + fieldID(valueName(f.Get("reuse")))
	}
	if err := h.keepDraft(c, actor(c), t, f); err != nil {
		return err
	}
	if c.Request().Header.Get("Accept") == echo.MIMEApplicationJSON {
		return c.JSON(http.StatusOK, map[string]any{"open": t.isOpenTo(actor(c)), "totals": t.totals(f)})
	}
	if !f.Has("reuse") {
		flash(c, "Your draft is saved. Only you can see it.")
	}
	return redirect(c, back)
}

func (h *handler) discardDraft(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	if err := h.accounts.DiscardDraft(c.Request().Context(), actor(c), t.draftKey()); err != nil {
		return err
	}
	flash(c, "Your draft was discarded.")
	return redirect(c, "/tasks")
}

// cancelledDrafts returns the tasks that ended under the visitor while they had a
// draft. It discards the drafts of tasks that were completed some other way.
func (h *handler) cancelledDrafts(c echo.Context) (cancelled []task, err error) {
	keys, err := h.accounts.Drafts(c.Request().Context(), actor(c))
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
		case !t.isOpenTo(actor(c)):
			cancelled = append(cancelled, t)
		}
	}
	return cancelled, nil
}
