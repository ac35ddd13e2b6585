package ui

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type taskList = paged[entry[cases.Task]]

type worklist struct {
	// group is the one that the list is narrowed to, or empty.
	group                   string
	started, ready, choices taskList
	// deferred wait to be confirmed, and barred wait for that.
	deferred, barred taskList
	notifications    notificationList
	// branches are the open choices of each case in choices.
	branches  map[string][]cases.Choice
	cancelled []task
}

// taskGroup is the ready tasks of one group, on one page of the list.
type taskGroup struct {
	name  string
	tasks []entry[cases.Task]
}

func (h *handler) showTasks(c echo.Context) error {
	w, me := worklist{group: c.QueryParam("group")}, actor(c)
	var errs [7]error
	w.started, errs[0] = h.tasks(c, "started", cases.TaskFilter{Filter: lists.Filter{Status: "started", Assignee: me.Name}})
	w.ready, errs[1] = h.tasks(c, "after", cases.TaskFilter{Filter: lists.Filter{Status: "ready"}, Mine: true, Group: w.group})
	w.choices, errs[2] = h.tasks(c, "choices", cases.TaskFilter{Kind: cases.ChoiceTask, Mine: true, Group: w.group})
	w.cancelled, errs[3] = h.cancelledDrafts(c)
	w.deferred, errs[4] = h.tasks(c, "deferred", cases.TaskFilter{Kind: cases.ConfirmationTask, Mine: true, Group: w.group})
	w.barred, errs[5] = h.tasks(c, "barred", cases.TaskFilter{Kind: cases.BarredTask, Mine: true, Group: w.group})
	w.notifications, errs[6] = h.newestNotifications(c)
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

// isHeldUp reports whether a task cannot start for want of a resource or a confirmation.
func isHeldUp(t cases.Task) bool { return t.Kind == cases.BarredTask || len(t.WaitingFor) > 0 }

// byGroup puts the group whose task has waited longest first.
func (w worklist) byGroup() (groups []taskGroup) {
	for _, task := range w.ready.items {
		i := slices.IndexFunc(groups, func(g taskGroup) bool { return g.name == task.item.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, taskGroup{name: task.item.Group})
		}
		groups[i].tasks = append(groups[i].tasks, task)
	}
	return groups
}

// groupTabs offers the visitor's own groups, and any other whose tasks they are shown.
func (w worklist) groupTabs(own []string) []pageTab {
	names := append(slices.Clone(own), w.group)
	for _, g := range w.byGroup() {
		names = append(names, g.name)
	}
	slices.Sort(names)
	tabs := []pageTab{{"All groups", "/tasks", w.group == ""}}
	for _, name := range slices.Compact(names) {
		if name != "" {
			tabs = append(tabs, pageTab{name, "/tasks?group=" + url.QueryEscape(name), name == w.group})
		}
	}
	return tabs
}

func (g taskGroup) title() string {
	if g.name == "" {
		return "For anyone"
	}
	return "For " + g.name
}
