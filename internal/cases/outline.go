package cases

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Outline sums a case up in a size that does not grow with its history.
type Outline struct {
	// Events is the number of its last event.
	Events int
	// States has the state of each activity's last execution in the trace.
	States map[string]process.State
}

// Outline returns the outline of a case.
func (s *Service) Outline(ctx context.Context, actor accounts.Actor, id string) (Outline, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Outline, error) {
		outline := Outline{Events: c.Seq(), States: map[string]process.State{}}
		for _, step := range c.Run.Trace() {
			if step.Kind == process.Execution {
				outline.States[step.Node()] = step.State
			}
		}
		return outline, nil
	})
}

// Diff is how one version of a document differs from another.
type Diff struct {
	From    int                 `json:"from"`
	To      int                 `json:"to"`
	Changes []versioning.Change `json:"changes"`
}

// Diff compares any two versions of a case's document, in either order.
func (s *Service) Diff(ctx context.Context, actor accounts.Actor, id string, from, to int) (Diff, error) {
	before, err := s.Version(ctx, actor, id, from)
	if err != nil {
		return Diff{}, err
	}
	after, err := s.Version(ctx, actor, id, to)
	return Diff{from, to, versioning.Diff(before.Fields, after.Fields)}, err
}
