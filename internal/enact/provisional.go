package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Guesses are the deferred executions of a run, and what was last found to rest on them.
type Guesses struct {
	run      *Run
	deferred []*Step
	work     recovery.Guesswork
	asOf     int // the revision of work
}

// Guesses returns the part of the run that knows what is provisional.
func (r *Run) Guesses() *Guesses { return &r.guesses }

// SetProvisional says whether a committed execution's outputs are only a guess.
func (g *Guesses) SetProvisional(s *Step, provisional bool) {
	g.run.revision++
	s.Provisional = provisional
	g.deferred = slices.DeleteFunc(g.Deferred(), func(other *Step) bool { return other == s })
	if provisional {
		g.deferred = append(g.deferred, s)
	}
}

// Deferred returns the executions of the trace whose outputs are provisional.
func (g *Guesses) Deferred() []*Step {
	return slices.DeleteFunc(slices.Clone(g.deferred), func(s *Step) bool { return !s.live })
}

// Guesswork returns what rests on provisional values. With none, it costs nothing. The caller must not change it.
func (g *Guesses) Guesswork() recovery.Guesswork {
	if len(g.Deferred()) == 0 {
		return recovery.Guesswork{}
	}
	if g.asOf != g.run.revision {
		g.work = recovery.GuessworkIn(g.run.Trace())
		g.asOf = g.run.revision
	}
	return g.work
}

// Endangers reports whether starting an activity now would put something irreversible within
// the reach of a wrong guess. It adds the execution to a copy of the trace, and asks [recovery.Endangers].
func (g *Guesses) Endangers(activity string) bool {
	r := g.run
	n := r.access.nodeOf(activity)
	// Any other activity can draw in only the kept steps ahead, which the plan has already settled.
	mayMatter := n.Activity.Effect == process.Irreversible || len(n.Activity.Spheres) > 0 || n.Activity.Compensates != ""
	if !mayMatter || len(g.Deferred()) == 0 {
		return false
	}
	s := g.suppose(n)
	due := r.kept.dueAt(n, s.under)
	for _, field := range s.reportedReads {
		s.sources.set(field, r.written.writerAfter(due, field))
	}
	ahead := slices.DeleteFunc(r.kept.unreached(), func(kept *Step) bool { return slices.Contains(due, kept) })
	return recovery.Endangers(r.traceOf(slices.Concat(r.passed, due, r.tokens.holders(), []*Step{s}, ahead)), s.ID)
}

// suppose returns the execution that starting at n would add. The gateways that are yet to
// decide on the way to it count as part of it: it reads what they read, and hangs on what they do.
func (g *Guesses) suppose(n *process.Node) *Step {
	r := g.run
	s := &Step{
		ID: len(r.steps), Kind: recovery.Execution, State: recovery.Started, node: n,
		Compensates:   r.lastUncompensated(n.Activity.Compensates),
		reportedReads: append([]string{}, slices.Concat(r.access.readsAt(n), r.NextStartValues(n.Key))...),
	}
	if n.ReadsAnything() { // until it has reported its own reads, whatever earlier executions did
		s.reportedReads = slices.Clone(r.access.fields)
	}
	offers, _ := r.Offers()
	i := slices.IndexFunc(offers, func(o Offer) bool { return o.Activity == n.Key })
	if i < 0 {
		s.stray = true
		return s
	}
	from := offers[i].from
	s.under = from.under
	for _, gateway := range offers[i].gateways {
		s.reportedReads = append(s.reportedReads, gateway.Reads...)
		if gateway.FollowsOutcome() {
			s.Cause = r.causeAt(from)
		}
	}
	return s
}
