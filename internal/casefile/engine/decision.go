package engine

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// decided takes an engine's word for the way that a gateway went.
func (f *Follower) decided(event Event) Reply {
	c := f.c
	if c.Ending.Cancelled || (c.Recovery != nil && !c.Recovery.Begun) {
		return Reply{Note: "It belongs to the run that a plan has overtaken."}
	}
	if event.Item != "" {
		return Reply{Note: "Each item takes its own way, which is told from its activities."}
	}
	if n := c.Process.Node(event.Gateway); n != nil && !n.Decides() && c.Process.Node(n.Key+process.SplitSuffix) == nil {
		return Reply{Note: "There is nothing to decide there."}
	}
	turns := c.Process.Turns(event.Gateway, event.Flows)
	if turns == nil {
		f.deviate(nil, "The definition has no gateway %q with the flows %.200q.", event.Gateway, event.Flows[:min(len(event.Flows), 10)])
	}
	reads := f.normal(event.Reads)
	if reads == nil && f.namesOtherVersion(event) { // whose conditions may read any field
		reads = c.Process.Keys()
	}
	for _, turn := range turns {
		f.takeTurn(turn, reads)
	}
	return Reply{}
}

func (f *Follower) takeTurn(turn process.Turn, reads []string) {
	c, gateway := f.c, turn.Gateway
	c.Kept.Pass()
	if f.passedDecision(gateway.Key) == nil {
		f.followBoundary(gateway.Key)
		f.MoveTo(gateway.Key)
	}
	switch kept := f.passedDecision(gateway.Key); {
	case kept != nil:
		c.Emit(&decisionReplayed{gateway.Key}, casefile.Payload{})
		if !slices.Equal(kept.Flows(), turn.Flows) {
			reason := fmt.Sprintf("The decision at “%s” was kept, but the engine has now gone another way.", gateway.Title)
			c.Raise(casefile.Finding{Code: casefile.InputsChanged, Step: kept, Reason: reason})
		}
	case c.Kept.AwaitsPerson(): // so control stays where it is, and the way is inferred later
	case c.Run.RestsAt(gateway.Key):
		decision := &casefile.DecisionMade{Gateway: gateway.Key, Reads: reads, Unexplained: !c.Run.Reports().Explains(turn)}
		for _, e := range turn.Flows {
			decision.Flows = append(decision.Flows, e.Key)
		}
		c.RecordDecision(decision)
	default:
		f.deviate(nil, "The engine decided at “%s” when the process was not at that point.", gateway.Title)
	}
}

// awaitKeptDecisions lists the decisions that an engine will make again although they are kept.
func (f *Follower) awaitKeptDecisions(replays Replays) {
	f.keptDecisions = map[string][]*enact.Step{}
	for _, s := range f.c.Run.Steps() {
		if s.Kind == recovery.Decision && (replays == ReplaysAll || (replays == ReplaysFromPoint && !s.Reached())) {
			f.keptDecisions[s.Node()] = append(f.keptDecisions[s.Node()], s)
		}
	}
}

// passedDecision returns the first kept decision at a gateway that control has passed and the engine has not, or nil.
func (f *Follower) passedDecision(gateway string) *enact.Step {
	if i := f.indexOfPassed(gateway); i >= 0 {
		return f.keptDecisions[gateway][i]
	}
	return nil
}

func (f *Follower) indexOfPassed(gateway string) int {
	return slices.IndexFunc(f.keptDecisions[gateway], func(s *enact.Step) bool {
		return s.InTrace() && s.Reached() && s.State == recovery.Committed
	})
}

// decisionReplayed records that an engine's new run has come to a kept decision.
type decisionReplayed struct {
	Gateway string `json:"gateway"`
}

func (*decisionReplayed) Type() string { return "decision.replayed" }

func (r *decisionReplayed) Apply(c *casefile.Case, _ casefile.Event) error {
	f := Of(c)
	i := f.indexOfPassed(r.Gateway)
	if i < 0 {
		return fmt.Errorf("no kept decision at %q has been passed", r.Gateway)
	}
	f.keptDecisions[r.Gateway] = f.keptDecisions[r.Gateway][i+1:]
	return nil
}
