package work

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

type worklist struct {
	// group is the one that the list is narrowed to, or empty.
	group string
	// only narrows it to one activity of one case, whose rows it then lists singly.
	only                    lists.Filter
	started, ready, choices caseview.TaskList
	// deferred wait to be confirmed, and barred wait for that.
	deferred, barred caseview.TaskList
	notifications    caseview.NotificationList
	// branches are the open choices of each case in choices.
	branches  map[string][]cases.Choice
	cancelled []task
}

// taskGroup is the ready tasks of one group, on one page of the list.
type taskGroup struct {
	name  string
	tasks []caseview.Entry[cases.Task]
}

func (h *handler) showTasks(c echo.Context) error {
	w := worklist{group: c.QueryParam("group"), only: lists.Filter{Case: c.QueryParam("case"), Activity: c.QueryParam("activity")}}
	me := kit.Actor(c)
	claimed := cases.TaskFilter{Filter: w.only, Gather: !w.isSingly()}
	claimed.Status, claimed.Assignee = "started", me.Name
	ready := w.waiting(cases.ActivityTask)
	ready.Status = "ready"
	var errs [7]error
	w.started, errs[0] = h.load.Tasks(c, "started", claimed)
	w.ready, errs[1] = h.load.Tasks(c, "after", ready)
	w.choices, errs[2] = h.load.Tasks(c, "choices", w.waiting(cases.ChoiceTask))
	w.cancelled, errs[3] = h.interruptedTasks(c)
	w.deferred, errs[4] = h.load.Tasks(c, "deferred", w.waiting(cases.ConfirmationTask))
	w.barred, errs[5] = h.load.Tasks(c, "barred", w.waiting(cases.BarredTask))
	w.notifications, errs[6] = h.load.NewestNotifications(c)
	err := cmp.Or(errs[:]...)
	if err != nil {
		return err
	}
	w.branches = map[string][]cases.Choice{}
	for _, task := range w.choices.Items {
		if w.branches[task.Case], err = h.cases.Choices(c.Request().Context(), me, task.Case); err != nil {
			return err
		}
	}
	return kit.Show(c, tasksPage(w))
}

func (w worklist) isSingly() bool { return w.only.Case != "" }

func (w worklist) waiting(kind cases.TaskKind) cases.TaskFilter {
	return cases.TaskFilter{Filter: w.only, Kind: kind, Mine: true, Group: w.group, Gather: !w.isSingly()}
}

// byGroup puts the group whose task has waited longest first.
func (w worklist) byGroup() (groups []taskGroup) {
	for _, task := range w.ready.Items {
		i := slices.IndexFunc(groups, func(g taskGroup) bool { return g.name == task.Item.Group })
		if i < 0 {
			i, groups = len(groups), append(groups, taskGroup{name: task.Item.Group})
		}
		groups[i].tasks = append(groups[i].tasks, task)
	}
	return groups
}

// groupTabs offers the visitor's own groups, and any other whose tasks they are shown.
func (w worklist) groupTabs(own []string) []kit.PageTab {
	names := append(slices.Clone(own), w.group)
	for _, g := range w.byGroup() {
		names = append(names, g.name)
	}
	slices.Sort(names)
	tabs := []kit.PageTab{{Label: "All groups", Href: "/tasks", Current: w.group == ""}}
	for _, name := range slices.Compact(names) {
		if name != "" {
			tabs = append(tabs, kit.PageTab{Label: name, Href: "/tasks?group=" + url.QueryEscape(name), Current: name == w.group})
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
