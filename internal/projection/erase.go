package projection

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Erase makes a change the erasure of its case. c is the case as it is once erased,
// events are the stored ones that change, and by is who erases it.
func Erase(change *store.Change, c *casefile.Case, events []store.Event, by string) {
	change.Erasure = &store.Erasure{Events: events}
	for _, t := range tables {
		t.erase(change, c, by)
	}
	addSteps(change, sideSteps()...)
}

// Sweep clears, once more, what the tables that do not follow from the log have of an erased case.
func Sweep(ctx context.Context, s *store.Store, caseID string) error {
	return s.Erasures.Sweep(ctx, caseID, sideSteps())
}

func sideSteps() (steps []store.EraseStep) {
	for _, t := range sideTables {
		steps = append(steps, t.erase...)
	}
	return steps
}

func addSteps(change *store.Change, steps ...store.EraseStep) {
	change.Erasure.Steps = append(change.Erasure.Steps, steps...)
}
