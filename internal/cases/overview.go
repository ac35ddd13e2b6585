package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Overview sums a case up in a size that does not grow with its history.
type Overview struct {
	// Events is the number of its last event.
	Events int
	// States has the state of each activity's last execution in the trace.
	States map[string]recovery.State
}

// Overview returns the overview of a case.
func (s *Service) Overview(ctx context.Context, actor accounts.Actor, id string) (Overview, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Overview, error) {
		overview := Overview{Events: c.Log.Seq(), States: map[string]recovery.State{}}
		for _, step := range c.Run.Steps() {
			if step.Kind == recovery.Execution {
				overview.States[step.Node()] = step.State
			}
		}
		return overview, nil
	})
}
