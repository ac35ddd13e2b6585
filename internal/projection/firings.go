package projection

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// firingTable is the list of what rules have done.
type firingTable struct{}

func (firingTable) name() string { return "firings" }

func (firingTable) update(change *store.Change, d diff) {
	change.Firings = firingRows(d.c, d.was.firings)
}

func (firingTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Firing) []string {
		return compare(stored, firingRows(c, 0), func(f store.Firing) any { return f.Number })
	})
}

// erase replaces each error, since it may quote a value.
func (t firingTable) erase(change *store.Change, _ *casefile.Case, _ string) {
	addSteps(change, store.ReplaceText(t.name(), "error", casefile.ErasedNote))
}

// firingRows returns the rows of a case's firings after the first few.
func firingRows(c *casefile.Case, after int) (rows []store.Firing) {
	for i, f := range rules.Of(c).Firings[after:] {
		rows = append(rows, store.Firing{
			Ref: Ref(c), Number: after + i + 1, Rule: f.Rule, Error: store.Storable(f.Error), FiredAt: store.At(f.At),
		})
	}
	return rows
}
