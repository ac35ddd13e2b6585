package work

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// executionsField lists the executions that a grid was made for, so that a form ends none that its writer has not seen.
const executionsField = "_executions"

// rowTasks are tasks of one activity, each for a row, which are done in one grid. Beside their rows they read the same.
type rowTasks struct {
	caseview.Subject
	activity string
	tasks    []task
}

var errNoRows = problem.New(problem.NotStarted, "These rows are no longer yours to do.")

// loadRows puts executions of the addressed activity into a grid, as far as they fit the first.
func (h *handler) loadRows(c echo.Context, runs []cases.Execution) (rowTasks, error) {
	r := rowTasks{activity: kit.Param(c, "activity")}
	if len(runs) == 0 {
		return r, errNoRows
	}
	var err error
	if r.Subject, err = h.load.Subject(c, runs[0].Ref); err != nil {
		return r, err
	}
	if !r.FitsInGrid(r.activity) {
		return r, problem.New(problem.NotFound, "%s is not done in a grid.", r.Title(r.activity))
	}
	for _, run := range runs {
		if t := (task{Execution: r.ExecutionOf(run)}); r.takes(t) {
			r.tasks = append(r.tasks, t)
		}
	}
	if len(r.tasks) == 0 {
		return r, errNoRows
	}
	r.Subject = r.Showing(r.shared(r.tasks[0]))
	return r, nil
}

// postedRows returns the rows that a form was made for.
func (h *handler) postedRows(c echo.Context) (rowTasks, error) {
	numbers := shape.Map(strings.Fields(kit.Posted(c).Get(executionsField)), kit.Number)
	slices.Sort(numbers)
	numbers = slices.Compact(numbers)
	runs, err := h.cases.ExecutionsAmong(c.Request().Context(), kit.Actor(c), kit.Param(c, "case"),
		numbers[:min(len(numbers), cases.RowsAtOnce)])
	if err != nil {
		return rowTasks{}, err
	}
	return h.loadRows(c, runs)
}

func (r rowTasks) takes(t task) bool {
	if t.Run.Activity != r.activity {
		return false
	}
	if rows := r.rowsOf(t); len(rows) != 1 || rows[0].Key != t.Run.Item { // as an engine's instance may be
		return false
	}
	return len(r.tasks) == 0 || len(versioning.Diff(r.shared(r.tasks[0]), r.shared(t))) == 0
}

func (r rowTasks) table() *versioning.Field { return r.Node(r.activity).Rows.Table }

func (r rowTasks) rowsOf(t task) []versioning.Row {
	return r.table().RowsOf(t.Run.Inputs[r.table().Key])
}

// shared returns what a task reads beside its row.
func (r rowTasks) shared(t task) versioning.Values {
	inputs := versioning.Values{}
	maps.Copy(inputs, t.Run.Inputs)
	delete(inputs, r.table().Key)
	return inputs
}

func (r rowTasks) where(keep func(task) bool) rowTasks {
	r.tasks = kit.Where(r.tasks, keep)
	return r
}

func (r rowTasks) address() string { return r.RowsPath(r.activity) }

func (r rowTasks) numbers() []int { return shape.Map(r.tasks, func(t task) int { return t.Run.ID }) }

func (r rowTasks) numbersText() string {
	return strings.Join(shape.Map(r.numbers(), strconv.Itoa), " ")
}

// inWords names the rows, as in "Match line 7" or "Match line for 19 rows".
func (r rowTasks) inWords() string {
	if len(r.tasks) == 1 {
		return r.tasks[0].Activity.Title()
	}
	return r.Title(r.activity) + " for " + kit.Count(len(r.tasks), "row")
}

// inputs are those of all the tasks, as one document.
func (r rowTasks) inputs() versioning.Values {
	var rows []versioning.Row
	for _, t := range r.tasks {
		rows = append(rows, r.rowsOf(t)...)
	}
	inputs := r.shared(r.tasks[0])
	inputs[r.table().Key] = r.table().EncodeRows(rows)
	return inputs
}

func (r rowTasks) provisional() (keys []string) {
	for _, t := range r.tasks {
		keys = append(keys, t.KeysInOwnRow(t.Run.ProvisionalInputs)...)
	}
	return keys
}

// editor has the grid as its one field, or none if the tasks write nothing.
func (r rowTasks) editor() document.Editor {
	first := r.tasks[0]
	e := r.EditorFor(first.Writes(), first.Reads())
	e.Given, e.Provisional = r.inputs(), r.provisional()
	e.WritesAll = first.Activity.Writes != nil
	e.Formulas.SomeRows = true
	e.CSV = func(table string) string { return r.address() + "/tables/" + table }
	return e
}

// readOnly returns the fields that the tasks read and the grid does not show.
func (r rowTasks) readOnly() []versioning.Field {
	edited := document.FieldKeys(r.editor().Fields)
	read := r.tasks[0].Activity.Reads
	if read != nil {
		read = append(slices.Clip(read), r.table().RowsKey())
	}
	return kit.Where(r.Covered(read), func(fd versioning.Field) bool { return !slices.Contains(edited, fd.Key) })
}
