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
		g.work = recovery.GuessworkIn(g.run.traceOf(g.run.Steps(), false))
		g.asOf = g.run.revision
	}
	return g.work
}

// Endangers reports whether starting some work now would put something irreversible within the reach
// of a wrong guess. It adds the execution to a copy of the trace, and asks [recovery.Endangers].
// With no item, an activity for each row does so if all the rows that are ready do.
func (g *Guesses) Endangers(w Work) bool {
	r := g.run
	n := r.access.nodeOf(w.Activity)
	if !g.mayMatterTo(n) {
		return false
	}
	if i := r.tokens.listedAt(n); i >= 0 {
		barred := g.barredRows(r.tokens[i])
		return barred[w.Item] || (w.Item == "" && len(barred) == r.tokens[i].rows.readyCount)
	}
	s := g.suppose(n, w.Row)
	return recovery.Endangers(g.traceWith(s), s.ID)
}

// mayMatterTo is false for an activity that can draw in only the kept steps ahead, which the plan has already settled.
func (g *Guesses) mayMatterTo(n *process.Node) bool {
	a := n.Activity
	return (a.Effect == process.Irreversible || len(a.Spheres) > 0 || a.Compensates != "") && len(g.Deferred()) > 0
}

// barredRows is [Guesses.Endangers] for all the ready rows of a token at once. A guess about one holds up no other.
func (g *Guesses) barredRows(t token) map[string]bool {
	r, rows := g.run, t.rows
	if !g.mayMatterTo(t.At) {
		return nil
	}
	if rows.barredAsOf == r.revision {
		return rows.barred
	}
	var supposed []*Step
	var ids []int
	for i, item := range rows.readyItems() {
		s := &Step{
			ID: len(r.steps) + i, Kind: recovery.Execution, State: recovery.Started, node: t.At, under: t.under,
			items: &items{item: item, row: item}, Compensates: r.items.uncompensated(t.At.Activity, item, false),
		}
		supposed, ids = append(supposed, s), append(ids, s.ID)
	}
	rows.barred, rows.barredAsOf = map[string]bool{}, r.revision
	if len(supposed) == 0 {
		return nil
	}
	if trace := g.traceWith(supposed...); recovery.Endangers(trace, ids...) {
		guesswork, drawsInOthers := recovery.GuessworkIn(trace), len(t.At.Activity.Spheres) > 0 || t.At.Activity.Compensates != ""
		for _, s := range supposed {
			if drawsInOthers || guesswork.Has(s.ID) {
				rows.barred[s.Item()] = true
			}
		}
	}
	return rows.barred
}

// traceWith returns the trace as it would be if some executions of one activity had started.
func (g *Guesses) traceWith(supposed ...*Step) recovery.Trace {
	r := g.run
	due := r.kept.dueAt(supposed[0].site())
	for _, s := range supposed {
		for _, field := range r.access.readsOf(s) {
			s.sources.set(source{field: field, writer: r.written.writerAfter(due, field)})
		}
	}
	ahead := slices.DeleteFunc(r.kept.unreached(), func(kept *Step) bool { return slices.Contains(due, kept) })
	return r.traceOf(slices.Concat(r.passed, due, r.unfinished.reached(), supposed, ahead), false)
}

// suppose returns the execution that starting at n would add. The gateways that are yet to
// decide on the way to it count as part of it: it reads what they read, and hangs on what they do.
func (g *Guesses) suppose(n *process.Node, row string) *Step {
	r := g.run
	s := &Step{
		ID: len(r.steps), Kind: recovery.Execution, State: recovery.Started, node: n,
		Compensates:   r.items.uncompensated(n.Activity, row, r.items.CompensatesAll(Work{Activity: n.Key, Item: row})),
		reportedReads: append([]string{}, slices.Concat(r.access.readsAt(n), r.NextStartValues(Work{Activity: n.Key}))...),
	}
	if n.ReadsAnything() { // until it has reported its own reads, whatever earlier executions did
		s.reportedReads = slices.Clone(r.access.fields)
	} else if row != "" {
		s.reportedReads = r.process.Schema().Bind(n.Rows.Reads, row)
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
		s.reportedReads = append(s.reportedReads, r.access.readsAt(gateway)...)
		if gateway.FollowsOutcome() {
			s.Cause = r.causeAt(from)
		}
	}
	return s
}
