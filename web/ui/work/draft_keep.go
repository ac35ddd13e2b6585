package work

import (
	"maps"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// keptDraft is what came of storing a posted form.
type keptDraft struct {
	// task is as it was afterwards.
	task task
	// updates are the controls that took the newer answers of another tab.
	updates url.Values
	// theirs is what the controls hold in the stored draft.
	theirs url.Values
}

// keepDraft merges a posted form with its writer's draft and stores it, even if the task has been cancelled
// or taken from them. If both have changed a control, it stores nothing and returns the refusal of [kit.Form.Merge].
func (h *handler) keepDraft(c echo.Context, t task, f kit.Form) (keptDraft, error) {
	kept := keptDraft{task: t}
	t.editor().Press(f)
	if t.isDone() {
		return kept, nil
	}
	first, err := h.firstForm(c, t)
	if err != nil {
		return kept, err
	}
	var merged kit.Form
	err = h.changeDraft(c, t, func(draft url.Values) (url.Values, error) {
		merged = kit.Form{Values: maps.Clone(f.Values)}
		kept.theirs = first.Values
		if draft != nil {
			kept.theirs = t.withDraft(draft)
		}
		return t.mergeDraft(merged, draft, kept.theirs)
	})
	kept.updates = t.differences(merged.Values, f)
	maps.Copy(f.Values, merged.Values)
	if err != nil {
		return kept, err
	}
	f.Set(kit.RevisionField, kit.Stored(t.only(f.Values)).Get(kit.RevisionField))
	if err := h.discardEarlier(c, first.earlier); err != nil {
		return kept, err
	}

	// An erasure or a commit may have come between the check above and the write.
	if kept.task, err = h.loadTask(c, t.Case, t.Run.ID); err != nil || !kept.task.isDone() {
		return kept, err
	}
	return kept, h.accounts.DiscardDraftsFor(c.Request().Context(), t.draftKey())
}

// mergeDraft brings a form up to date with the saved controls, and returns the draft to store in place of one that may be nil.
func (t task) mergeDraft(f kit.Form, draft, saved url.Values) (url.Values, error) {
	page, labels := f.Get(kit.PageField), t.controls()
	if page != "" && draft.Get(leftField) == page {
		return draft, nil // this was on its way when the page sent its last word
	}
	// A page may send again before it has heard that its last save arrived. That is no conflict.
	f.HasSeen(saved, kit.Where(slices.Collect(maps.Keys(labels)), func(name string) bool {
		return page != "" && draft.Get(authorPrefix+name) == page
	}))
	if err := f.Merge(saved, func(name string) string { return "“" + labels[name] + "”" }); err != nil {
		return nil, err
	}
	if draft == nil && !t.isTyped(f.Values) && !t.isTyped(saved) {
		return nil, nil
	}

	next := url.Values{}
	maps.Copy(next, draft)
	for name := range labels {
		next.Del(name)
		if f.Differs(name, saved) {
			next.Set(authorPrefix+name, page)
		}
	}
	maps.Copy(next, t.only(f.Values))
	return next, nil
}

// only returns those of a form's values that are the task's controls.
func (t task) only(values url.Values) url.Values {
	controls := url.Values{}
	for name := range t.controls() {
		if values.Has(name) {
			controls[name] = values[name]
		}
	}
	return controls
}

// differences returns the task's controls that hold something else in values than in a form.
func (t task) differences(values url.Values, f kit.Form) url.Values {
	differing := url.Values{}
	for name := range t.controls() {
		if values != nil && f.Differs(name, values) {
			differing[name] = append([]string{}, values[name]...)
		}
	}
	return differing
}

var errNewerDraft = problem.New(problem.Changed,
	"You have saved newer answers in another tab. They are in this form now: check it, and send it again.")

// keepAsShown is keepDraft for a form that ends the work on a task. It refuses
// one that lacks newer answers from another tab, which its writer has not seen.
func (h *handler) keepAsShown(c echo.Context, t task) error {
	kept, err := h.keepDraft(c, t, kit.Posted(c))
	if err == nil && len(kept.updates) > 0 {
		return errNewerDraft
	}
	return err
}

// leaveDraft notes that the visitor has given a task up themselves, so that the worklist does not warn them of it.
func (h *handler) leaveDraft(c echo.Context, t task) error {
	return h.changeDraft(c, t, func(draft url.Values) (url.Values, error) {
		if draft != nil {
			draft.Set(leftField, kit.Posted(c).Get(kit.PageField))
		}
		return draft, nil
	})
}

func (h *handler) changeDraft(c echo.Context, t task, change func(url.Values) (url.Values, error)) error {
	return h.accounts.ChangeDraft(c.Request().Context(), kit.Actor(c), t.draftKey(), change)
}
