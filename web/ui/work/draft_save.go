package work

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// draftReceipt is what task.js is told when it has sent a form.
type draftReceipt struct {
	// Saved is false if the task is done, or if there are conflicts.
	Saved bool `json:"saved"`
	// Warning says what has become of a task that can no longer be submitted.
	Warning   string             `json:"warning"`
	WorkedOut document.WorkedOut `json:"workedOut"`
	Revision  string             `json:"revision"`
	// Updates are the controls that take newer answers from another tab.
	Updates   url.Values `json:"updates"`
	Conflicts []conflict `json:"conflicts"`
}

// conflict is a control that another tab has changed too.
type conflict struct {
	Name   string   `json:"name"`
	Label  string   `json:"label"`
	Theirs []string `json:"theirs"`
	// Words are Theirs as people are shown them.
	Words string `json:"words"`
}

// saveDraft answers the page's script with a receipt, and a button with the form again.
func (h *handler) saveDraft(c echo.Context) error {
	t, err := h.addressedTask(c)
	if err != nil {
		return err
	}
	f, back := kit.Posted(c), t.Address()
	if t, err = h.withEarlier(c, t); err != nil {
		return err
	}
	if f.Has("reuse") {
		t.editor().Reuse(f, f.Get("reuse"))
		back += "#" + kit.FieldID(document.ValueName(f.Get("reuse")))
	}
	kept, err := h.keepDraft(c, t, f)
	if err != nil && !problem.Is(err, problem.Changed) {
		return err
	}
	if c.Request().Header.Get(echo.HeaderAccept) == echo.MIMEApplicationJSON {
		return kept.receipt(kit.Actor(c), f, problem.From(err)).send(c, t.editor())
	}
	switch unstored := t.editor().UnstoredFiles(f); {
	case err != nil:
		return h.refuseTask(c, t, err)
	case kept.task.isDone():
		return h.refuseTask(c, t, problem.New(problem.NotStarted, "%s No draft was saved.", kept.task.ending()))
	case unstored != nil:
		return h.refuseTask(c, t, unstored)
	case !f.Has("reuse"):
		kit.Flash(c, "Your draft is saved. Only you can see it.")
	}
	return kit.Redirect(c, back)
}

// receipt takes the refusal of a form that conflicts with the stored draft, or nil.
func (k keptDraft) receipt(a accounts.Actor, f kit.Form, refusal *problem.Error) draftReceipt {
	r := draftReceipt{
		Saved:    refusal == nil && !k.task.isDone(),
		Revision: f.Get(kit.RevisionField), Updates: k.updates,
	}
	if !k.task.isOpenTo(a) {
		r.Warning = k.task.ending() + " What you typed is still here."
	}
	if refusal == nil {
		return r
	}
	labels := k.task.controls()
	for _, cause := range refusal.Causes {
		theirs := append([]string{}, k.theirs[cause.Field]...)
		r.Conflicts = append(r.Conflicts, conflict{
			Name: cause.Field, Label: labels[cause.Field], Theirs: theirs, Words: kit.ControlWords(strings.Join(theirs, ", ")),
		})
	}
	return r
}

// send adds what follows from the posted form.
func (r draftReceipt) send(c echo.Context, e document.Editor) (err error) {
	if r.WorkedOut, err = e.WorkOut(c.Request().Context(), kit.Posted(c)); err != nil {
		return err
	}
	return c.JSON(http.StatusOK, r)
}

// ending says why a task is no longer open.
func (t task) ending() string {
	switch {
	case t.Run.Erased:
		return "This task’s case has been erased."
	case t.isDone():
		return "This task has been completed elsewhere."
	default:
		return "This task was cancelled or ended while you had it open."
	}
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

var taskAction = regexp.MustCompile(`^/cases/([^/]+)/executions/(\d+)(/abort|/draft|/release)?$`)

// keepHeld is a [kit.Keeper] that makes a draft of a task's form. It
// leaves one that conflicts with the stored draft to be sent again.
func (h *handler) keepHeld(c echo.Context, held kit.HeldForm) (string, error) {
	match := taskAction.FindStringSubmatch(held.Action)
	if match == nil || !kit.Actor(c).May(accounts.DoTasks) {
		return "", nil
	}
	var kept keptDraft
	t, err := h.loadTask(c, match[1], kit.Number(match[2]))
	if err == nil {
		kept, err = h.keepDraft(c, t, kit.Form{Values: maps.Clone(held.Values)})
	}
	if err != nil && problem.From(err) == nil {
		return "", err
	}
	if isKept := err == nil && !kept.task.isDone(); !isKept {
		return "", nil
	}
	return t.Address(), nil
}
