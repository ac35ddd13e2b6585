package work

import (
	"maps"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// earlierDraft is what someone had typed into an earlier attempt at a task, which they never submitted.
type earlierDraft struct {
	key accounts.DraftKey
	// carried are the controls that the new form starts with.
	carried url.Values
	// overtaken are left out of it, since their fields have been given other values meanwhile.
	overtaken []typedAnswer
}

type typedAnswer struct{ label, text string }

// firstForm is the form of a task before anything is saved for it. It has the visitor's answers from an earlier attempt.
func (h *handler) firstForm(c echo.Context, t task) (savedForm, error) {
	values := t.withDraft(nil)
	earlier, err := h.findEarlierDraft(c, t)
	if earlier != nil {
		maps.Copy(values, earlier.carried)
	}
	return savedForm{Form: kit.Stored(values), earlier: earlier}, err
}

// findEarlierDraft returns the visitor's latest draft for the same activity and row of the case, or nil.
func (h *handler) findEarlierDraft(c echo.Context, t task) (*earlierDraft, error) {
	ctx := c.Request().Context()
	keys, err := h.accounts.DraftsIn(ctx, kit.Actor(c), t.Case)
	if err != nil {
		return nil, err
	}
	for _, key := range kit.Where(keys, func(key accounts.DraftKey) bool { return key.Execution < t.Run.ID }) {
		attempt, err := h.loadTask(c, key.Case, key.Execution)
		switch {
		case problem.From(err) != nil: // they have left its group
		case err != nil:
			return nil, err
		case t.follows(attempt):
			return h.takeUp(c, t, attempt)
		}
	}
	return nil, nil
}

// follows reports whether an attempt at the same task has ended with no answers.
func (t task) follows(attempt task) bool {
	return attempt.Run.Activity == t.Run.Activity && attempt.Run.Item == t.Run.Item &&
		!attempt.isDone() && attempt.Run.State != recovery.Started
}

// takeUp returns the draft of an attempt. It discards one that is older than somebody's answer to the task.
func (h *handler) takeUp(c echo.Context, t, attempt task) (*earlierDraft, error) {
	ctx, key := c.Request().Context(), attempt.draftKey()
	isOutdated, err := h.cases.WasAnsweredSince(ctx, kit.Actor(c), key.Case, key.Execution)
	if err != nil {
		return nil, err
	}
	if isOutdated {
		return nil, h.accounts.DiscardDraftsFor(ctx, key)
	}
	draft, err := h.accounts.Draft(ctx, kit.Actor(c), key)
	return t.carryOver(attempt, draft), err
}

// carryOver takes only what was typed. A value that the earlier form came with may be the very one that a plan has corrected.
func (t task) carryOver(attempt task, draft url.Values) *earlierDraft {
	earlier := &earlierDraft{key: attempt.draftKey(), carried: url.Values{}}
	typed := kit.Form{Values: attempt.withDraft(draft)}
	givenThen, givenNow := attempt.editor().Blank(), t.editor().Blank()
	for _, fd := range t.editor().Fields {
		name := document.ValueName(fd.Key)
		switch {
		case !typed.Differs(name, givenThen.Values), !typed.Differs(name, givenNow.Values):
		case givenNow.Differs(name, givenThen.Values):
			earlier.overtaken = append(earlier.overtaken, typedAnswer{fd.Title(), typed.Get(name)})
		default:
			earlier.carried.Set(name, typed.Get(name))
			earlier.carried.Set(document.CompanionName(fd), typed.Get(document.CompanionName(fd)))
		}
	}
	return earlier
}

// discardEarlier deletes an earlier draft, which may be nil, once a newer one has taken its place.
func (h *handler) discardEarlier(c echo.Context, earlier *earlierDraft) error {
	if earlier == nil {
		return nil
	}
	return h.accounts.DiscardDraft(c.Request().Context(), kit.Actor(c), earlier.key)
}

// interruptedTasks returns the tasks that ended under the visitor while they had a
// draft. It discards the drafts of tasks that were completed some other way.
func (h *handler) interruptedTasks(c echo.Context) (interrupted []task, err error) {
	ctx := c.Request().Context()
	keys, err := h.accounts.Drafts(ctx, kit.Actor(c))
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		draft, err := h.accounts.Draft(ctx, kit.Actor(c), key)
		if err != nil {
			return nil, err
		}
		if draft.Has(leftField) {
			continue
		}
		switch t, err := h.loadTask(c, key.Case, key.Execution); {
		case problem.From(err) != nil: // they have left its group
		case err != nil:
			return nil, err
		case t.isDone():
			if err := h.accounts.DiscardDraftsFor(ctx, key); err != nil {
				return nil, err
			}
		case !t.isOpenTo(kit.Actor(c)) && t.isTyped(t.withDraft(draft)):
			interrupted = append(interrupted, t)
		}
	}
	return interrupted, nil
}
