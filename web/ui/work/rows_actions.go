package work

import (
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) claimRows(c echo.Context) error {
	runs, err := h.cases.StartRows(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), kit.Param(c, "activity"))
	if err != nil {
		return cannotTake(c, err)
	}
	r, err := h.loadRows(c, runs)
	if err != nil {
		return doSingly(c, err)
	}
	if err := h.takeUpRows(c, r); err != nil {
		return err
	}
	return kit.Redirect(c, r.address())
}

// doSingly sends someone whose rows make no grid to the list of them.
func doSingly(c echo.Context, err error) error {
	if problem.From(err) == nil {
		return err
	}
	return kit.Redirect(c, caseview.RowTasksPath(kit.Param(c, "case"), kit.Param(c, "activity")))
}

// claimedRows returns the visitor's grid as they left it, and how many more rows are theirs that do not fit in it.
func (h *handler) claimedRows(c echo.Context) (r rowTasks, f kit.Form, more int, err error) {
	runs, err := h.cases.ClaimedRows(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"), kit.Param(c, "activity"))
	if err != nil {
		return r, f, 0, err
	}
	if r, err = h.loadRows(c, runs); err != nil {
		return r, f, 0, err
	}
	drafts, err := h.loadRowDrafts(c)
	return r, drafts.form(r), len(runs) - len(r.tasks), err
}

func (h *handler) showRows(c echo.Context) error {
	r, f, more, err := h.claimedRows(c)
	if err != nil {
		return doSingly(c, err)
	}
	return kit.Show(c, rowsPage(r, f, more))
}

func (h *handler) downloadRows(c echo.Context) error {
	r, f, _, err := h.claimedRows(c)
	if err != nil {
		return err
	}
	return r.editor().SendCSV(c, f)
}

// keepPosted stores a posted grid. It refuses one that its writer should look at again before they act on it.
func (h *handler) keepPosted(c echo.Context) (rowTasks, draftReceipt, error) {
	posted, err := h.postedRows(c)
	r := posted.where(func(t task) bool { return !t.isDone() })
	if err == nil && len(r.tasks) == 0 {
		err = errNoRows
	}
	if err != nil {
		return r, draftReceipt{}, err
	}
	receipt, err := h.keepRows(c, r, kit.Posted(c))
	switch done := posted.where(task.isDone); {
	case err != nil:
	case len(done.tasks) > 0:
		err = problem.New(problem.Changed, "%s has been completed elsewhere. Check the rest, and send it again.", done.inWords())
	case receipt.Updates != nil:
		err = errNewerDraft
	}
	return r, receipt, err
}

// refuseRows shows the grid again, with the rows that are still the visitor's. The others have their drafts.
func refuseRows(c echo.Context, r rowTasks, refusal error) error {
	r = r.where(func(t task) bool { return t.isOpenTo(kit.Actor(c)) })
	if len(r.tasks) == 0 && problem.From(refusal) != nil {
		kit.FlashWarning(c, "%.300s", problem.From(refusal).Message)
		return kit.Redirect(c, caseview.WorklistPath)
	}
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return rowsPage(r, f, 0) })
}

func (h *handler) saveRows(c echo.Context) error {
	r, receipt, err := h.keepPosted(c)
	if err != nil && problem.From(err) == nil {
		return err
	}
	isScript := c.Request().Header.Get(echo.HeaderAccept) == echo.MIMEApplicationJSON
	switch {
	case isScript && len(r.tasks) == 0:
		return c.JSON(http.StatusOK, draftReceipt{Warning: errNoRows.Message + " What you typed is still here."})
	case isScript:
		if gone := r.where(func(t task) bool { return !t.isOpenTo(kit.Actor(c)) }); len(gone.tasks) > 0 {
			receipt.Warning = gone.inWords() + " was cancelled while you had it open. What you typed is still here."
		}
		return receipt.send(c, r.editor())
	case err == nil:
		err = r.editor().UnstoredFiles(kit.Posted(c))
	}
	if err != nil {
		return refuseRows(c, r, err)
	}
	kit.Flash(c, "Your draft is saved. Only you can see it.")
	return kit.Redirect(c, r.address())
}

// commitRows submits all the rows of a grid or, if the address says so, those in which something was typed.
func (h *handler) commitRows(c echo.Context) error {
	r, _, err := h.keepPosted(c)
	if err != nil {
		return refuseRows(c, r, err)
	}
	sent, outputs, err := r.outputs(kit.Posted(c), c.QueryParams().Has("filled"))
	if err != nil {
		return refuseRows(c, r, err)
	}
	state, err := h.cases.CommitRows(c.Request().Context(), kit.Actor(c), r.Case, outputs)
	if err != nil {
		return refuseRows(c, r, r.editor().Blame(err))
	}
	if err := h.discardDone(c, r, sent.numbers()); err != nil {
		return err
	}
	if r, err = h.postedRows(c); err != nil {
		return err
	}
	late := r.where(func(t task) bool { return outputs[t.Run.ID] != nil && t.Run.State == recovery.Cancelled })
	switch {
	case len(late.tasks) > 0:
		kit.FlashWarning(c, "Your answers were recorded, but those to %.100s did not enter the document.", late.inWords())
	case state.Status == casefile.Completed:
		kit.Flash(c, "Submitted %.100s. That completes the case.", sent.inWords())
	default:
		kit.Flash(c, "Submitted %.100s.", sent.inWords())
	}
	if slices.ContainsFunc(r.tasks, func(t task) bool { return t.isOpenTo(kit.Actor(c)) }) {
		return kit.Redirect(c, r.address())
	}
	return kit.Redirect(c, caseview.WorklistPath)
}

// outputs returns the tasks that a form submits, and what each writes.
func (r rowTasks) outputs(f kit.Form, onlyFilled bool) (rowTasks, map[int]casefile.Input, error) {
	e := r.editor()
	cells, err := e.Input(f)
	if err != nil {
		return r, nil, err
	}
	if onlyFilled && len(e.Fields) > 0 {
		filled := e.ChangedRows(f, e.Fields[0])
		if r = r.where(func(t task) bool { return slices.Contains(filled, t.Run.Item) }); len(r.tasks) == 0 {
			return r, nil, problem.New(problem.InvalidValue, "No row is filled in yet.")
		}
	}
	byRow, outputs := map[string]casefile.Input{}, map[int]casefile.Input{}
	for _, t := range r.tasks {
		outputs[t.Run.ID] = casefile.Input{}
		byRow[t.Run.Item] = outputs[t.Run.ID]
	}
	for key, value := range cells {
		if p, _ := r.Schema().Path(key); byRow[p.Row] != nil {
			byRow[p.Row][key] = value
		}
	}
	return r, outputs, nil
}

func (h *handler) releaseRows(c echo.Context) error {
	r, _, err := h.keepPosted(c)
	open := r.where(func(t task) bool { return t.isOpenTo(kit.Actor(c)) })
	if err == nil && len(open.tasks) == 0 {
		err = errNoRows
	}
	if err == nil {
		err = h.cases.ReleaseRows(c.Request().Context(), kit.Actor(c), r.Case, open.numbers())
	}
	if err != nil {
		return refuseRows(c, r, err)
	}
	for _, t := range open.tasks {
		if err := h.leaveDraft(c, t); err != nil {
			return err
		}
	}
	kit.Flash(c, "Released %.100s, for anyone in its group to claim.", open.inWords())
	return kit.Redirect(c, caseview.WorklistPath)
}

// sentBack returns the rows that a plan has sent back, with each approver's message once.
func (r rowTasks) sentBack() (items []string, messages []task) {
	back := r.where(func(t task) bool { return t.Run.RedoOf != nil }).tasks
	for _, t := range back {
		if t.Run.RedoMessage != "" && !slices.ContainsFunc(messages, func(m task) bool { return m.Run.RedoMessage == t.Run.RedoMessage }) {
			messages = append(messages, t)
		}
	}
	return shape.Map(back, func(t task) string { return t.Run.Item }), messages
}
