// Package projection declares the tables that follow from a case's log: the lists
// of cases, tasks and incidents, the search's words, and so on.
//
// No command says which rows it changes. The command loop takes a [Baseline] before
// the command, and each table compares that with the case afterwards. Say a clerk
// aborts "pay", execution 2, while "pack" is on offer, and the case halts:
//
//	           before                  after             written
//	cases      active                  halted            the new status
//	tasks      pay (started), pack     none              two rows dropped
//	holds      pay has the terminal    none              one row dropped
//	incidents  none                    1, open           one row, and its words
//
// The abort knows nothing of "pack" or of the terminal, and cannot forget them.
//
// Each table is one type that implements [table], so it does not compile until it
// says how it is updated, verified and erased. [sideTables] has those that name a
// case but do not follow from its log. A test fails for a table that is in neither list.
package projection

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// table is a table whose rows follow from the log.
type table interface {
	// name is the table's name in the database.
	name() string
	// update adds the writes that bring the table up to the case.
	update(change *store.Change, d diff)
	// verify reads the table's rows in a snapshot, for comparing them with freshly folded cases.
	verify(s store.Snapshot) (check, error)
	// erase adds the writes that take the values and notes of a case out of the table.
	erase(change *store.Change, c *casefile.Case, by string)
}

var tables = []table{
	caseTable{}, incidentTable{}, wordTable{}, taskTable{}, holdTable{},
	firingTable{}, notificationTable{}, precedentTable{}, documentTable{}, fieldValueTable{}, parentTable{},
}

// Baseline is what the tables need to remember of a case, to tell later what a command changed.
// Its size does not grow with the case's history.
type Baseline struct {
	status casefile.Status // empty before the case begins
	listed string
	// moves counts the times that it has gone to another version.
	moves int
	tasks []store.Task // without their times
	holds []store.Hold

	itemTasks itemTasks
	// tallies are of the plans under way, while steps are set aside.
	tallies []tally
	// These count what only ever grows.
	incidentStirs, outcomes, firings, notifications, versions int

	wake  wake
	calls calls
}

// BaselineOf notes how a case stands.
func BaselineOf(c *casefile.Case) Baseline {
	if c.Log.Seq() == 0 {
		return Baseline{}
	}
	return Baseline{
		status:        c.Status(),
		listed:        encodeListed(c),
		moves:         len(c.Definitions.Moves),
		tasks:         taskRows(c),
		itemTasks:     itemTasksOf(c),
		holds:         holdRows(c),
		tallies:       openTallies(c),
		incidentStirs: len(c.Incidents.Stirs),
		outcomes:      len(c.Incidents.Settled),
		firings:       len(rules.Of(c).Firings),
		notifications: len(rules.Of(c).Notifications),
		versions:      len(c.Versions.All),
		wake:          wakeOf(c),
		calls:         callsOf(c),
	}
}

// diff is a case after a command, with how it stood before.
type diff struct {
	was Baseline
	c   *casefile.Case
	now store.Time
	// incidents are those that the command opened or resolved, or whose plans it changed.
	incidents []*casefile.Incident
	hasMoved  bool
}

// ChangeTo returns the writes that bring every table, and the job queue, from the baseline
// up to the case. It reuses the baseline's memory, so it may be called only once.
func (was Baseline) ChangeTo(c *casefile.Case, now store.Time) *store.Change {
	d := diff{was: was, c: c, now: now, incidents: eachOnce(c.Incidents.Stirs[was.incidentStirs:])}
	change := &store.Change{CaseID: c.ID}
	if was.status != "" && was.moves != len(c.Definitions.Moves) {
		d.move(change)
	}
	for _, t := range tables {
		t.update(change, d)
	}
	scheduleWake(change, d)
	scheduleCalls(change, d)
	return change
}

// move has the store take the case's rows to its new version, and makes the baseline say what they are then.
func (d *diff) move(change *store.Change) {
	change.Move = &store.Move{DefinitionVersion: d.c.DefinitionVersion, FoldedName: foldedName(d.c)}
	for i := range d.was.tasks {
		d.was.tasks[i].Ref = Ref(d.c)
	}
	d.was.itemTasks = itemTasks{}
	d.hasMoved = true
}

// eachOnce returns the incidents of some lists, in the order of their numbers.
func eachOnce(lists ...[]*casefile.Incident) []*casefile.Incident {
	incidents := slices.Concat(lists...)
	slices.SortFunc(incidents, func(a, b *casefile.Incident) int { return a.Number - b.Number })
	return slices.Compact(incidents)
}

// without returns the items of a that b lacks.
func without[T comparable](a, b []T) []T {
	inB := make(map[T]bool, len(b))
	for _, item := range b {
		inB[item] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return inB[item] })
}
