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
	// One that is set aside, or is for an item, does not hide an earlier one that is running or has failed.
	States map[string]recovery.State
	// Items counts the executions in the trace of each activity that runs many times.
	Items map[string]ItemCount
	// AtStake has the activities with an irreversible execution that is set aside.
	AtStake map[string]bool
	// Withheld has, by field, the last execution that wrote it and is set aside.
	Withheld map[string]casefile.About
}

// ItemCount says how far an activity has come with its rows or instances.
type ItemCount struct{ Committed, Of int }

// Overview returns the overview of a case.
func (s *Service) Overview(ctx context.Context, actor accounts.Actor, id string) (Overview, error) {
	return read(ctx, s, actor, id, func(c *casefile.Case) (Overview, error) {
		overview := Overview{
			Events: c.Log.Seq(), States: map[string]recovery.State{},
			Items: map[string]ItemCount{}, AtStake: map[string]bool{}, Withheld: map[string]casefile.About{},
		}
		for _, step := range c.Run.Steps() {
			if step.Kind == recovery.Execution {
				overview.add(c.ExecutionOf(step))
			}
		}
		if !c.Ending.Cancelled {
			for _, offer := range c.Run.Items().OnOffer() {
				count := overview.Items[offer.Activity]
				count.Of += c.Run.Items().Untouched(offer.Activity)
				overview.Items[offer.Activity] = count
			}
		}
		return overview, nil
	})
}

func (o Overview) add(e *casefile.Execution) {
	if e.Item() != "" {
		count := o.Items[e.Node()]
		count.Of++
		if e.State == recovery.Committed {
			count.Committed++
		}
		o.Items[e.Node()] = count
	}
	earlier := o.States[e.Node()]
	givesWay := e.State == recovery.SetAside || (e.Item() != "" && e.State != recovery.Aborted)
	if !givesWay || (earlier != recovery.Started && earlier != recovery.Aborted) {
		o.States[e.Node()] = e.State
	}
	if e.State != recovery.SetAside {
		return
	}
	if e.IsIrreversible() {
		o.AtStake[e.Node()] = true
	}
	for field := range e.Outputs {
		o.Withheld[field] = e.About()
	}
}
