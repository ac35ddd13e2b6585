package work

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// rowDrafts are a visitor's drafts in a case, by execution. A grid has none of its own: what is typed into
// a row is the draft of that row's task. So it is also in that task's own form, and is merged cell by cell.
type rowDrafts map[int]url.Values

func (h *handler) loadRowDrafts(c echo.Context) (rowDrafts, error) {
	return h.accounts.DraftsByExecution(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"))
}

// form returns the grid with the drafts in it.
func (d rowDrafts) form(r rowTasks) kit.Form {
	f := d.grid(r)
	f.Set(kit.RevisionField, kit.Stored(allOf(r.cells(f))).Get(kit.RevisionField))
	return f
}

// grid is [rowDrafts.form] without its revision.
func (d rowDrafts) grid(r rowTasks) kit.Form {
	e := r.editor()
	if len(e.Fields) == 0 {
		return kit.Stored(nil)
	}
	typed := url.Values{}
	for _, t := range r.tasks {
		maps.Copy(typed, d[t.Run.ID])
	}
	f := e.Blank()
	f.Set(r.control(), e.FromCells(typed, e.Fields[0]))
	return f
}

// changedBy returns the controls that one page was the last to change.
func (d rowDrafts) changedBy(page string) (names []string) {
	for _, draft := range d {
		for note := range draft {
			if name, isAuthor := strings.CutPrefix(note, authorPrefix); isAuthor && page != "" && draft.Get(note) == page {
				names = append(names, name)
			}
		}
	}
	return names
}

func (r rowTasks) control() string { return document.ValueName(r.table().Key) }

// cells returns what a form has for the controls of each row's own form.
func (r rowTasks) cells(f kit.Form) map[string]url.Values {
	e := r.editor()
	if len(e.Fields) == 0 {
		return nil
	}
	return e.InCells(f, e.Fields[0])
}

func (r rowTasks) gridText(cells url.Values) string {
	e := r.editor()
	return e.FromCells(cells, e.Fields[0])
}

func (r rowTasks) titleOfControl(name string) string {
	_, cell, _ := strings.Cut(name, ".")
	return "“" + r.TitleOfField(cell) + "”"
}

func allOf(rows map[string]url.Values) url.Values {
	all := url.Values{}
	for _, controls := range rows {
		maps.Copy(all, controls)
	}
	return all
}

// keepRows is [handler.keepDraft] for a grid, none of whose tasks is done.
func (h *handler) keepRows(c echo.Context, r rowTasks, f kit.Form) (draftReceipt, error) {
	receipt := draftReceipt{}
	r.editor().Press(f)
	drafts, err := h.loadRowDrafts(c)
	if err != nil {
		return receipt, err
	}
	saved, typed := allOf(r.cells(drafts.grid(r))), allOf(r.cells(f))
	merged := kit.Form{Values: maps.Clone(typed)}
	merged.Set(kit.RevisionField, f.Get(kit.RevisionField))
	merged.HasSeen(saved, drafts.changedBy(f.Get(kit.PageField)))
	clash := merged.Merge(saved, r.titleOfControl)

	if slices.ContainsFunc(slices.Collect(maps.Keys(typed)), func(name string) bool { return merged.Differs(name, typed) }) {
		f.Set(r.control(), r.gridText(merged.Values))
		receipt.Updates = url.Values{r.control(): {f.Get(r.control())}}
	}
	if clash != nil {
		receipt.Revision = merged.Get(kit.RevisionField)
		receipt.Conflicts = r.conflicts(problem.From(clash), merged.Values, saved)
		f.Set(kit.RevisionField, receipt.Revision)
		return receipt, clash
	}
	receipt.Saved, receipt.Revision = true, kit.Stored(merged.Values).Get(kit.RevisionField)
	f.Set(kit.RevisionField, receipt.Revision)
	return receipt, h.storeRows(c, r, f, saved)
}

// conflicts offers, for the cells that clash, the grid as it would be with the other tab's answers in them.
func (r rowTasks) conflicts(clash *problem.Error, mine, saved url.Values) (conflicts []conflict) {
	theirs := maps.Clone(mine)
	for _, cause := range clash.Causes {
		theirs[cause.Field] = saved[cause.Field]
	}
	const listed = 10
	text := []string{r.gridText(theirs)}
	for _, cause := range clash.Causes[:min(len(clash.Causes), listed)] {
		conflicts = append(conflicts, conflict{
			Name: r.control(), Theirs: text,
			Label: strings.Trim(r.titleOfControl(cause.Field), "“”"), Words: kit.ControlWords(saved.Get(cause.Field)),
		})
	}
	return conflicts
}

// storeRows puts the cells that differ from the saved ones into the drafts of their tasks.
func (h *handler) storeRows(c echo.Context, r rowTasks, f kit.Form, saved url.Values) error {
	rows := r.cells(f)
	var stored []int
	for _, t := range r.tasks {
		row, changes := kit.Form{Values: rows[t.Run.Item]}, url.Values{}
		for name := range row.Values {
			if row.Differs(name, saved) {
				changes[name] = row.Values[name]
				changes.Set(authorPrefix+name, f.Get(kit.PageField))
			}
		}
		if len(changes) == 0 {
			continue
		}
		if err := h.addToDraft(c, t, changes); err != nil {
			return err
		}
		stored = append(stored, t.Run.ID)
	}
	return h.discardDone(c, r, stored)
}

func (h *handler) addToDraft(c echo.Context, t task, values url.Values) error {
	return h.changeDraft(c, t, func(draft url.Values) (url.Values, error) {
		next := url.Values{}
		maps.Copy(next, draft)
		maps.Copy(next, values)
		return next, nil
	})
}

// discardDone deletes the drafts of those of some executions that have their answers by now, or are erased.
func (h *handler) discardDone(c echo.Context, r rowTasks, numbers []int) error {
	ctx := c.Request().Context()
	runs, err := h.cases.ExecutionsAmong(ctx, kit.Actor(c), r.Case, numbers)
	if err != nil {
		return err
	}
	for _, run := range runs {
		if t := (task{Execution: r.ExecutionOf(run)}); t.isDone() {
			if err := h.accounts.DiscardDraftsFor(ctx, t.draftKey()); err != nil {
				return err
			}
		}
	}
	return nil
}

// takeUpRows begins the drafts of rows that were just claimed with what was typed for them in earlier attempts.
func (h *handler) takeUpRows(c echo.Context, r rowTasks) error {
	drafts, err := h.loadRowDrafts(c)
	if err != nil {
		return err
	}
	runs, err := h.cases.ExecutionsAmong(c.Request().Context(), kit.Actor(c), r.Case, slices.Sorted(maps.Keys(drafts)))
	if err != nil {
		return err
	}
	latest := map[string]cases.Execution{}
	for _, run := range runs {
		if run.Activity == r.activity {
			latest[run.Item] = run
		}
	}
	for _, t := range r.tasks {
		run, isTyped := latest[t.Run.Item]
		if attempt := (task{Execution: r.ExecutionOf(run)}); isTyped && t.follows(attempt) {
			if err := h.takeUpRow(c, t, attempt); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *handler) takeUpRow(c echo.Context, t, attempt task) error {
	earlier, err := h.takeUp(c, t, attempt)
	if err != nil || earlier == nil || len(earlier.carried) == 0 {
		return err
	}
	if err := h.addToDraft(c, t, earlier.carried); err != nil || len(earlier.overtaken) > 0 {
		return err // the grid has no place for those, so they stay where they are
	}
	return h.discardEarlier(c, earlier)
}
