package projection

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// caseTable is the list of cases.
type caseTable struct{}

func (caseTable) name() string { return "cases" }

func (caseTable) update(change *store.Change, d diff) {
	if d.was.status == "" {
		change.NewCase = new(caseRow(d.c))
		return
	}
	if status := d.c.Status(); status != d.was.status {
		change.Status = string(status)
	}
	if listed := encodeListed(d.c); listed != d.was.listed {
		change.Listed = &listed
	}
}

func (caseTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Case) []string {
		return compare(stored, []store.Case{caseRow(c)}, func(store.Case) any { return "the case" })
	})
}

// erase clears the listed fields. A case's name and status are no values.
func (caseTable) erase(change *store.Change, _ *casefile.Case, _ string) { change.Listed = new("") }

// Ref returns the columns by which a row says which case it belongs to.
func Ref(c *casefile.Case) store.Ref {
	return store.Ref{CaseID: c.ID, CaseKey: c.Key, Definition: c.Definition, DefinitionVersion: c.DefinitionVersion}
}

func caseRow(c *casefile.Case) store.Case {
	return store.Case{
		Ref: Ref(c), Driver: string(c.Driver), Status: string(c.Status()), StartedAt: store.At(c.StartedAt),
		FoldedName: foldedName(c), Listed: encodeListed(c),
	}
}
