package engine

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/versioning"
)

func (f *Follower) namesOtherVersion(event Event) bool {
	return event.DefinitionVersion != 0 && event.DefinitionVersion != f.c.DefinitionVersion
}

// doubtSets is for a started execution. If it runs in another version, what the case's own declares says nothing of it.
func (f *Follower) doubtSets(e *casefile.Execution, event Event) {
	if !f.namesOtherVersion(event) || e.HasUnknownSets() {
		return
	}
	f.c.Emit(&setsUnknown{e.About(), event.DefinitionVersion}, casefile.Payload{})
	f.deviate(e, "%s ran in version %d, but the case is on version %d, so it may have read and written any field.",
		e.Title(), event.DefinitionVersion, f.c.DefinitionVersion)
}

// noticeOtherVersion follows any event. One that has no execution to show for it is noted once for each version.
func (f *Follower) noticeOtherVersion(reply *Reply, event Event) {
	if !f.namesOtherVersion(event) || event.Type == CaseMigrated {
		return
	}
	if reply.Action == Run {
		f.doubtSets(reply.Execution, event)
		reply.Values = reply.Execution.Inputs
	}
	if reply.Execution != nil && reply.Execution.HasUnknownSets() {
		return
	}
	what := fmt.Sprintf("The engine named version %d, but the case is on version %d.", event.DefinitionVersion, f.c.DefinitionVersion)
	if !slices.Contains(f.Deviations, Deviation{What: what}) {
		f.deviate(nil, "%s", what)
	}
}

// setsUnknown records that an execution runs in another version than its case is on.
type setsUnknown struct {
	casefile.About
	DefinitionVersion int `json:"definition_version"`
}

func (*setsUnknown) Type() string { return "activity.other_version" }

func (u *setsUnknown) Apply(c *casefile.Case, _ casefile.Event) error {
	x, err := c.Running(u.Execution)
	if err != nil {
		return err
	}
	c.Run.Reports().ForgetSets(x.Step)
	return nil
}

// migrated follows an engine that has moved its instance to another version. Nothing is undone: each
// step takes its place in the new graph, in the old order, by the same inference that follows any event.
func (f *Follower) migrated(event Event) (Reply, error) {
	c := f.c
	if c.Ending.Cancelled || !f.namesOtherVersion(event) {
		return Reply{Note: "The case is cancelled, or is on that version already."}, nil
	}
	obstacle, err := c.Definitions.Follow(event.DefinitionVersion)
	if err != nil {
		return Reply{}, err
	}
	if obstacle != "" { // a refusal would hold up the events that may clear it
		f.deviate(nil, "The engine moved its instance to version %d, but the case stays on version %d. %s",
			event.DefinitionVersion, c.DefinitionVersion, obstacle)
		return Reply{Note: obstacle}, nil
	}
	seats := enact.SeatsOf(c.Run)
	for c.Log.Err() == nil && len(seats.Waiting()) > 0 {
		c.Emit(f.nextSeating(seats), casefile.Payload{})
	}
	c.Emit(&casefile.StepsSeated{Last: true}, casefile.Payload{})
	return Reply{}, nil
}

// nextSeating brings control to the next step if it can. Otherwise that floats, with those after it that want no node.
func (f *Follower) nextSeating(seats enact.Seats) *casefile.StepsSeated {
	waiting := seats.Waiting()
	if s := waiting[0]; seats.Wants(s) && f.findSeat(s) {
		return &casefile.StepsSeated{Steps: []int{s.ID}, AtNode: true}
	}
	floating := &casefile.StepsSeated{Steps: []int{waiting[0].ID}}
	for _, s := range waiting[1:] {
		if seats.Wants(s) {
			break
		}
		floating.Steps = append(floating.Steps, s.ID)
	}
	return floating
}

// findSeat reports whether it could bring control to a step's node. It passes over new work, except for a stray.
func (f *Follower) findSeat(s *enact.Step) bool {
	c := f.c
	moves, found := c.Run.Route(s.Node(), false)
	if !found && !s.Floats() {
		moves, _ = c.Run.Route(s.Node(), true)
	}
	for _, move := range moves {
		switch n := c.Process.Node(move.Node); {
		case move.Listing:
			c.Kept.List(c.Run.Items().Closing(move.Node))
		case move.Gap:
			c.Emit(&nodePassedOver{move.Node, len(move.Flows) > 0}, casefile.Payload{})
			if len(move.Flows) > 0 && n.IsTask() {
				f.deviate(nil, "The engine moved its instance to a place after %s, which has not run.", n.Title)
			}
		default:
			c.RecordDecision(&casefile.DecisionMade{Gateway: move.Node, Flows: move.Flows, Unexplained: move.Unexplained})
		}
	}
	return c.Run.RestsAt(s.Node())
}

// rereadHeldEvents gives the values of the events that are still to have their turn the types of the new version.
func (f *Follower) rereadHeldEvents() {
	for seq, early := range f.order.early {
		input := casefile.Input{}
		for key, v := range early.payload.Values {
			input[key], _ = v.MarshalJSON() // a value cannot fail to marshal
		}
		r := valueReader{schema: f.c.Process.Schema(), values: versioning.Values{}}
		r.read(input)
		early.payload.Values = r.values
		f.order.early[seq] = early
	}
}
