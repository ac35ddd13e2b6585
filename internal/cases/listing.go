package cases

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

const listedReasonRunes = 500

// listing is what the lists across cases hold about one case. Comparing it
// before and after a command gives the rows to write, so no command can forget one.
type listing struct {
	status    casefile.Status // empty before the case begins
	tasks     []store.Task    // without their times
	incidents int
	open      []*casefile.Incident
	rules     ruleListing
	holds     []store.Hold
	due       request
}

func listingOf(c *casefile.Case) listing {
	if c.Seq() == 0 {
		return listing{}
	}
	return listing{c.Status(), taskRows(c), len(c.Incidents), slices.Clone(c.Open), ruleListingOf(c), holdRows(c), dueRequest(c)}
}

// changeTo returns the writes that bring the lists up to the case.
func (was listing) changeTo(c *casefile.Case, now store.Time) store.Change {
	is, change := listingOf(c), store.Change{CaseID: c.ID}
	if was.status == "" {
		change.NewCase = new(caseRow(c))
	} else if is.status != was.status {
		change.Status = string(is.status)
	}

	gone := map[store.Task]bool{}
	for _, task := range was.tasks {
		gone[task] = true
	}
	for _, task := range is.tasks {
		if gone[task] {
			delete(gone, task)
		} else {
			task.Since = now
			change.AddTasks = append(change.AddTasks, task)
		}
	}
	change.DropTasks = slices.DeleteFunc(was.tasks, func(task store.Task) bool { return !gone[task] })

	change.DropHolds, change.AddHolds = without(was.holds, is.holds), without(is.holds, was.holds)

	changed := append(slices.DeleteFunc(was.open, (*casefile.Incident).IsOpen), c.Incidents[was.incidents:]...)
	was.rules.addTo(&change, c, changed, now)
	change.Incidents, change.Words = incidentRows(c, changed)
	return change
}

func refRow(c *casefile.Case) store.Ref {
	return store.Ref{CaseID: c.ID, CaseKey: c.Key, Definition: c.Definition, DefinitionVersion: c.DefinitionVersion}
}

func caseRow(c *casefile.Case) store.Case {
	return store.Case{Ref: refRow(c), Driver: string(c.Driver), Status: string(c.Status()), StartedAt: store.At(c.StartedAt)}
}

func incidentRows(c *casefile.Case, incidents []*casefile.Incident) (rows []store.Incident, words []store.Word) {
	for _, in := range incidents {
		row := incidentRow(c, in)
		rows, words = append(rows, row), append(words, wordRows(c, row)...)
	}
	return rows, words
}

func incidentRow(c *casefile.Case, in *casefile.Incident) store.Incident {
	reason := []rune(storable(in.Reason))
	row := store.Incident{
		Ref: refRow(c), Number: in.Number, Status: IncidentOpen, Code: in.Code,
		Reason: string(reason[:min(len(reason), listedReasonRunes)]), OpenedAt: store.At(in.OpenedAt),
	}
	if !in.IsOpen() {
		row.Status, row.ResolvedAt = IncidentResolved, store.At(in.ResolvedAt)
	}
	if plan := in.ResolvedBy; plan != nil && plan.Incident == in.Number {
		row.Kept, row.Redone = len(plan.Keep), len(plan.Redo)
	}
	if in.Step != nil && in.Step.Kind == process.Execution {
		row.Execution, row.Activity, row.Assignee = in.Step.Number, in.Step.Node(), in.Assignee
	} else if in.Blamed != nil {
		row.Execution, row.Activity = in.Blamed.Number, in.Blamed.Node()
	}
	return row
}

func taskRows(c *casefile.Case) []store.Task {
	var tasks []store.Task
	add := func(kind TaskKind, node, group string, execution int, assignee string) {
		tasks = append(tasks, store.Task{Ref: refRow(c), Kind: string(kind), Node: node, Group: group, Execution: execution, Assignee: assignee})
	}
	var offers []process.Offer
	var choices []process.Choice
	if c.Driver == casefile.Server { // an engine's activity is a task only once the engine has started it
		offers, choices = c.Offers()
	}
	for _, offer := range offers {
		add(ActivityTask, offer.Activity, c.Process.Activity(offer.Activity).Group, 0, "")
	}
	var gateways []string
	for _, choice := range choices {
		if !slices.Contains(gateways, choice.Gateway) {
			gateways = append(gateways, choice.Gateway)
			add(ChoiceTask, choice.Gateway, choice.Group, 0, "")
		}
	}
	for _, s := range c.Run.Running() {
		add(ActivityTask, s.Node(), s.Activity().Group, s.Number, c.Executions[s.Number-1].Assignee)
	}
	for _, activity := range c.Barred() {
		add(BarredTask, activity, c.Process.Activity(activity).Group, 0, "")
	}
	for _, e := range c.Unconfirmed() {
		add(ConfirmationTask, e.Node(), e.Activity().Group, e.Number, "")
	}
	if len(c.Queue) > 0 {
		due := c.Queue[0]
		add(CompensationTask, due.Node(), due.Activity().Group, due.Number, "")
	}
	return tasks
}

// storable replaces NUL, which a text column of PostgreSQL cannot hold. The log keeps the original.
func storable(text string) string { return strings.ReplaceAll(text, "\x00", "\uFFFD") }
