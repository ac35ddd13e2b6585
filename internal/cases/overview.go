package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
)

// Overview sums a case up in a size that does not grow with its history.
type Overview struct {
	// Events is the number of its last event.
	Events int
	// States has the state of each activity's last execution in the trace.
	States map[string]process.State
}

// Overview returns the overview of a case.
func (s *Service) Overview(ctx context.Context, actor accounts.Actor, id string) (Overview, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Overview, error) {
		overview := Overview{Events: c.Seq(), States: map[string]process.State{}}
		for _, step := range c.Run.Trace() {
			if step.Kind == process.Execution {
				overview.States[step.Node()] = step.State
			}
		}
		return overview, nil
	})
}
