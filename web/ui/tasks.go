package ui

import (
	"cmp"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

type taskList = paged[entry[cases.Task]]

type worklist struct {
	started, ready, choices taskList
	// branches are the open choices of each case in choices.
	branches map[string][]cases.Choice
}

func (h *handler) showTasks(c echo.Context) error {
	var w worklist
	var errs [3]error
	me := actor(c)
	w.started, errs[0] = h.tasks(c, "started", cases.TaskFilter{Filter: cases.Filter{Status: "started", Assignee: me.Name}})
	w.ready, errs[1] = h.tasks(c, "after", cases.TaskFilter{Filter: cases.Filter{Status: "ready"}, Mine: true})
	w.choices, errs[2] = h.tasks(c, "choices", cases.TaskFilter{Kind: cases.ChoiceTask, Mine: true})
	err := cmp.Or(errs[:]...)
	if err != nil {
		return err
	}
	w.branches = map[string][]cases.Choice{}
	for _, task := range w.choices.items {
		if w.branches[task.Case], err = h.cases.Choices(c.Request().Context(), me, task.Case); err != nil {
			return err
		}
	}
	return show(c, tasksPage(w))
}

func (h *handler) tasks(c echo.Context, cursor string, filter cases.TaskFilter) (taskList, error) {
	filter.Paging = paging(c, cursor)
	page, err := h.cases.Tasks(c.Request().Context(), actor(c), filter)
	if err != nil {
		return taskList{}, err
	}
	return entries(h, c, cursor, page, func(t cases.Task) cases.Ref { return t.Ref })
}
