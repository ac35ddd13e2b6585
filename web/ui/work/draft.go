package work

import (
	"maps"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// A stored draft has a value for each control of its form, and beside those these notes.
const (
	// authorPrefix and a control's name give the token of the page that last changed that control.
	authorPrefix = "_by."
	// leftField has the token of the page from which its writer released the task, or reported a problem.
	leftField = "_left"
)

// reportControls belong to "I can’t complete this".
var reportControls = map[string]string{
	"reason": "What went wrong?", "suspects": "Which values look wrong?", "effect_unknown": "It may have taken effect anyway",
}

func (t task) draftKey() accounts.DraftKey {
	return accounts.DraftKey{Case: t.Case, Execution: t.Run.ID}
}

// isDone reports whether the execution has its answers or its case is erased, so that no draft may be kept.
func (t task) isDone() bool {
	return t.Run.Erased || t.Run.State == recovery.Committed || len(t.Run.Outputs) > 0
}

// controls returns the label of each control of the task's form, by its name.
func (t task) controls() map[string]string {
	labels := maps.Clone(reportControls)
	for _, fd := range t.editor().Fields {
		labels[document.ValueName(fd.Key)] = fd.Title()
		labels[document.ReadingName(fd.Key)] = fd.Title()
	}
	return labels
}

// withDraft returns what the controls hold once a stored draft, which may be nil, is put into them.
func (t task) withDraft(draft url.Values) url.Values {
	values := t.editor().Blank().Values
	for name := range t.controls() {
		if draft.Has(name) {
			values[name] = draft[name]
		}
	}
	return values
}

// isTyped reports whether the controls hold anything that the form did not come with.
func (t task) isTyped(values url.Values) bool {
	hasReport := slices.ContainsFunc(slices.Collect(maps.Keys(reportControls)), func(name string) bool {
		return values.Get(name) != ""
	})
	return hasReport || t.editor().Touched(kit.Form{Values: values})
}

// savedForm is the form of a task as its visitor left it.
type savedForm struct {
	kit.Form
	// isDraft says that they have typed into it, and isLeft that they then gave the task up themselves.
	isDraft, isLeft bool
	// earlier is set if they have no draft of this attempt, but one of an earlier attempt.
	earlier *earlierDraft
}

func (h *handler) loadForm(c echo.Context, t task) (savedForm, error) {
	if t.isDone() {
		return savedForm{}, nil
	}
	draft, err := h.accounts.Draft(c.Request().Context(), kit.Actor(c), t.draftKey())
	if err != nil {
		return savedForm{}, err
	}
	if draft == nil {
		return h.firstForm(c, t)
	}
	values := t.withDraft(draft)
	return savedForm{Form: kit.Stored(values), isDraft: t.isTyped(values), isLeft: draft.Has(leftField)}, nil
}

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
	if t.isDone() {
		return kept, nil
	}
	first, err := h.firstForm(c, t)
	if err != nil {
		return kept, err
	}
	var merged kit.Form
	err = h.accounts.ChangeDraft(c.Request().Context(), kit.Actor(c), t.draftKey(), func(draft url.Values) (url.Values, error) {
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

// keepAsShown is keepDraft for a form that ends the work on a task. It refuses
// one that lacks newer answers from another tab, which its writer has not seen.
func (h *handler) keepAsShown(c echo.Context, t task) error {
	kept, err := h.keepDraft(c, t, kit.Posted(c))
	if err == nil && len(kept.updates) > 0 {
		return problem.New(problem.Changed,
			"You have saved newer answers in another tab. They are in this form now: check it, and send it again.")
	}
	return err
}

// leaveDraft notes that the visitor has given a task up themselves, so that the worklist does not warn them of it.
func (h *handler) leaveDraft(c echo.Context, t task) error {
	return h.accounts.ChangeDraft(c.Request().Context(), kit.Actor(c), t.draftKey(), func(draft url.Values) (url.Values, error) {
		if draft != nil {
			draft.Set(leftField, kit.Posted(c).Get(kit.PageField))
		}
		return draft, nil
	})
}
