package work

import (
	"fmt"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// A due compensation names this many of those that wait behind it.
const shownQueue = 5

// due is an execution whose effect is the next of its case to be undone.
type due struct {
	task
	// behind are the titles of the first of the queued executions that wait for it.
	behind []string
	queued int
}

func (h *handler) showCompensations(c echo.Context) error {
	list, err := h.loadCompensations(c, c.QueryParam("case"))
	if err != nil {
		return err
	}
	return kit.Show(c, compensationsPage(list, kit.Form{}, ""))
}

// loadCompensations lists those of one case, or of all if id is empty.
func (h *handler) loadCompensations(c echo.Context, id string) (kit.Paged[due], error) {
	tasks, err := h.load.Tasks(c, "after", cases.TaskFilter{Filter: lists.Filter{Case: id}, Kind: cases.CompensationTask})
	if err != nil {
		return kit.Paged[due]{}, err
	}
	list := kit.Paged[due]{Pager: tasks.Pager}
	for _, t := range tasks.Items {
		d, err := h.loadDue(c, t.Case, t.Item.Execution)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, d)
	}
	return list, nil
}

func (h *handler) loadDue(c echo.Context, id string, n int) (d due, err error) {
	if d.task, err = h.loadTask(c, id, n); err != nil {
		return d, err
	}
	_, state, err := h.load.Case(c, id)
	if err != nil {
		return d, err
	}
	queue := kit.Where(state.PendingCompensations, func(other int) bool { return other != n })
	d.queued = len(queue)
	for _, other := range queue[:min(len(queue), shownQueue)] {
		t, err := h.loadTask(c, id, other)
		if err != nil {
			return d, err
		}
		d.behind = append(d.behind, t.Activity.Title())
	}
	return d, nil
}

// noteName gives each compensation on a page a control of its own.
func noteName(id string, n int) string { return fmt.Sprintf("note.%s.%d", id, n) }
