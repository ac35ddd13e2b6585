package projection

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// holdTable has the units of resources that executions hold.
type holdTable struct{}

func (holdTable) name() string { return "holds" }

func (holdTable) update(change *store.Change, d diff) {
	holds := holdRows(d.c)
	change.DropHolds = without(d.was.holds, holds)
	change.AddHolds = without(holds, d.was.holds)
}

func (holdTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Hold) []string {
		label := func(h store.Hold) any { return fmt.Sprintf("the resource %q", h.Resource) }
		return compare(stored, holdRows(c), label)
	})
}

// erase does nothing: a hold has no values.
func (holdTable) erase(*store.Change, *casefile.Case, string) {}

// holdRows returns the units that a case has. However an execution ends, its rows go.
func holdRows(c *casefile.Case) (rows []store.Hold) {
	if !c.Process.NeedsResources() {
		return nil
	}
	for _, s := range c.Resources.Holders(c.Run) {
		for _, resource := range s.Activity().Needs {
			rows = append(rows, store.Hold{CaseID: c.ID, Execution: s.Number, Resource: resource})
		}
	}
	return rows
}
