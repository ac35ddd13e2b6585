package enact

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Event is the place of an event that an engine does not report, and with which a write has come.
type Event struct {
	// Under is the innermost decision that it is under. Cause is the execution before a choice
	// that is yet to be made on the way to it. Either may be nil.
	Under, Cause *Step
}

// Arrival is what an engine may be doing at an event when it writes some fields from outside any activity.
type Arrival struct {
	Event
	Title string
	// Reads are those of the event, and of the gateways on the way. If it may be any of several events, they are all of theirs.
	Reads []string
	// IsRepeat says that control has passed the event as kept work, and that the engine comes to it only now.
	IsRepeat bool
}

// MarkUnreported says that an execution is of an event that its engine went past without a word.
// That is a gap, unless the event may have an effect, which plans must be able to name.
func (s *Step) MarkUnreported() { s.unreported = true }

// IsUnseen reports whether s is either of those.
func (s *Step) IsUnseen() bool { return s.unreported || (s.Kind == recovery.Gap && s.node.IsEvent()) }

// ArrivalOf looks for the event that a write of some fields belongs to: one that may write them, and that the engine
// can be at without having done any task. hasComeTo says whether the engine's present run has been at an execution.
func (rep Reports) ArrivalOf(fields []string, hasComeTo func(*Step) bool) (a Arrival, found bool) {
	r := rep.run
	schema := r.process.Schema()
	mayWrite := func(n *process.Node) bool {
		return n.Activity.Writes == nil || overlap(n.Writes, schema.Columns(fields))
	}
	isAhead := false // control is, of the engine
	for _, s := range slices.Backward(r.passed) {
		isReported := s.Kind == recovery.Execution && !s.unreported
		if isReported && hasComeTo(s) {
			break
		}
		if isReported { // the engine has yet to ask for it, so it is at no later event
			isAhead, found = true, false
		}
		if s.IsUnseen() && s.old.standsFor == s && mayWrite(s.node) {
			a, found = Arrival{Event{Under: s.under}, s.node.Title, r.access.readsOf(s), true}, true
		}
	}
	if found || isAhead {
		return a, found
	}

	a = Arrival{}
	for _, t := range r.tokens {
		if !t.isFree() {
			continue
		}
		way := rep.silentWay(t.At)
		i := slices.IndexFunc(way, func(n *process.Node) bool { return n.IsEvent() && mayWrite(n) })
		if i < 0 {
			continue
		}
		if !found {
			a.Title, a.Under, found = way[i].Title, t.under, true
		}
		for j, n := range way {
			if j <= i || (n.IsEvent() && mayWrite(n)) {
				a.Reads = append(a.Reads, r.access.readsAt(n)...)
			}
			if j < i && n.Asks() {
				a.Cause = t.before
			}
		}
	}
	slices.Sort(a.Reads)
	a.Reads = slices.Compact(a.Reads)
	return a, found
}

// silentWay returns the nodes that an engine can come to from n without reporting anything, nearest first.
func (rep Reports) silentWay(n *process.Node) (way []*process.Node) {
	r := rep.run
	met := map[*process.Node]bool{n: true}
	for queue := []*process.Node{n}; len(queue) > 0; queue = queue[1:] {
		n := queue[0]
		if n.IsTask() {
			continue
		}
		way = append(way, n)
		for _, e := range n.Out {
			_, stays := e.Arrival()
			isHeld := len(e.To.In) > 1 && e.To.Gateway == process.Parallel && len(r.Running()) > 0
			if stays && !met[e.To] && !isHeld {
				met[e.To] = true
				queue = append(queue, e.To)
			}
		}
	}
	return way
}
