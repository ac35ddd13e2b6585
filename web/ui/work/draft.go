package work

import (
	"maps"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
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
	return t.Run.Erased || t.Run.State.HasCommitted() || len(t.Run.Outputs) > 0
}

// controls returns the label of each control of the task's form, by its name.
func (t task) controls() map[string]string {
	labels := maps.Clone(reportControls)
	maps.Copy(labels, t.editor().Controls())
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
