package casefile_test

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// clerks do the work of a case that the server drives.
type clerks struct {
	*siege
	// interrupted are the executions that a plan has cancelled, and that someone has decided about.
	interrupted map[int]bool
	// late are those among them that will commit all the same.
	late []int
}

func (s *siege) workAsClerks() {
	s.c = begin(s.t, compile(s.t, s.world.Definition), s.world.Start.JSON())
	for _, field := range s.c.Run.Trace().Conflicted {
		if !slices.Contains(s.world.Raced, field) {
			s.t.Fatalf("the arms are built not to conflict on %s, but they do", field)
		}
	}
	k := &clerks{siege: s, interrupted: map[int]bool{}}
	for s.makeOneOf(s.withDoubts(k.allMoves())) {
		k.noticeInterruptions()
	}
}

// allMoves often lets the operator get ahead of running work, so that plans interrupt it.
// It mostly leaves a guess to stand while there is work, so that work comes to rest on it.
func (k *clerks) allMoves() []func() {
	if len(k.c.Incidents.Open) > 0 && k.happens(2) {
		return k.operatorMoves()
	}
	work := k.nextMoves()
	if len(work) > 0 && len(k.c.Unconfirmed()) > 0 && !k.happens(3) {
		return work
	}
	return slices.Concat(work, k.operatorMoves(), k.outsideMoves())
}

func (k *clerks) nextMoves() (moves []func()) {
	offers, _ := k.c.Offers()
	k.sawIf(len(k.c.Barred()) > 0, "barred by a guess")
	for _, offer := range offers {
		if !k.world.Shunned[offer.Activity] {
			moves = append(moves, func() { k.start(offer.Activity) })
		} else if k.goesWrong(8) {
			return []func(){func() { ok(k.t, k.c.Release(k.start(offer.Activity).Number)) }}
		}
	}
	for _, step := range k.c.Run.Running() {
		moves = append(moves, func() { k.finish(k.c.ExecutionOf(step)) })
	}
	if len(k.late) > 0 {
		moves = append(moves, k.commitLate)
	}
	return moves
}

func (k *clerks) start(activity string) *casefile.Execution { return must(k.c.Start(activity))(k.t) }

func (k *clerks) finish(e *casefile.Execution) {
	switch {
	case k.goesWrong(8):
		report := casefile.Report{Reason: "failed", Code: k.anyCode(), EffectUnknown: k.happens(2)}
		must(k.c.Abort(e.Number, report))(k.t)
		if report.EffectUnknown {
			k.act(e)
		}
	case k.goesWrong(40):
		ok(k.t, k.c.Release(e.Number))
	default:
		outputs := k.right(e)
		if k.spoil(e.Node(), outputs) {
			k.wrong = append(k.wrong, e.Number)
		}
		ok(k.t, k.c.Commit(e.Number, outputs.JSON()))
		k.act(e)
	}
}

func (k *clerks) noticeInterruptions() {
	for _, e := range k.c.Executions {
		if e.MayEndLate() && !k.interrupted[e.Number] {
			k.interrupted[e.Number] = true
			if k.happens(2) {
				k.late = append(k.late, e.Number)
			}
		}
	}
}

func (k *clerks) commitLate() {
	e := k.execution(k.late[0])
	k.late = k.late[1:]
	before := k.c.Run.Document().Whole()
	ok(k.t, k.c.Commit(e.Number, k.right(e).JSON()))
	k.actLate(e)
	same(k.t, "the document after a late commit", k.c.Run.Document().Whole(), before)
}
