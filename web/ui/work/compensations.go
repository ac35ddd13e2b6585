package work

import (
	"fmt"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const compensationsPath = "/compensations"

// A due compensation names this many of those that wait behind it.
const shownQueue = 5

// due is an execution whose effect is the next of its case to be undone.
type due struct {
	task
	// behind are the titles of the first of the queued executions that wait for it.
	behind []string
	queued int
	// action is where its form goes.
	action string
}

func (h *handler) showCompensations(c echo.Context) error {
	list, err := h.loadCompensations(c)
	if err != nil {
		return err
	}
	return kit.Show(c, compensationsPage(list, kit.Form{}, ""))
}

// listQuery says which list a page shows: that of one case or of all, and where in it. Its forms lead back there.
func listQuery(c echo.Context) string {
	query := url.Values{}
	for _, name := range []string{"case", "after"} {
		if value := c.QueryParam(name); value != "" {
			query.Set(name, value)
		}
	}
	if len(query) == 0 {
		return ""
	}
	return "?" + query.Encode()
}

func (h *handler) loadCompensations(c echo.Context) (kit.Paged[due], error) {
	filter := cases.TaskFilter{Filter: lists.Filter{Case: c.QueryParam("case")}, Kind: cases.CompensationTask}
	tasks, err := h.load.Tasks(c, "after", filter)
	if err != nil {
		return kit.Paged[due]{}, err
	}
	list := kit.Paged[due]{Pager: tasks.Pager.At(compensationsPath)}
	for _, t := range tasks.Items {
		d, err := h.loadDue(c, t.Case, t.Item.Execution)
		if err != nil {
			return list, err
		}
		d.action = d.Address() + "/compensation" + listQuery(c)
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
