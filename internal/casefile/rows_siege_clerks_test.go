package casefile_test

import (
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
)

func (s *rowSiege) workAsClerks() {
	s.offered, s.tasks = map[string]enact.RowsOnOffer{}, map[enact.Work]bool{}
	var interrupted []*casefile.Execution
	for range 2000 {
		ok(s.t, s.c.Validate())
		ready, running := s.ready(), s.c.Run.Running()
		switch {
		case s.c.Status() == casefile.Completed && s.faults == 0:
			return
		case len(s.c.Incidents.Open) > 0 && (len(running) == 0 || s.pick(2) == 0):
			s.recover()
			for _, step := range running {
				interrupted = append(interrupted, s.c.ExecutionOf(step))
			}
		case s.c.Status() == casefile.Completed && s.fails(1), len(s.c.Incidents.Open) == 0 && s.fails(25):
			s.report()
		case len(interrupted) > 0:
			if e := interrupted[0]; e.MayEndLate() && s.pick(2) == 0 {
				s.commit(e)
			}
			interrupted = interrupted[1:]
		case len(s.c.Queue) > 0 && (len(running) == 0 || s.pick(2) == 0):
			s.compensate()
		case len(ready) > 0 && (len(running) == 0 || s.pick(2) == 0):
			w := ready[s.pick(len(ready))]
			if e := must(s.c.StartFor(w.Activity, w.Item))(s.t); w.Item != "" && e.Place().Scope != nil {
				s.seen["row in a later round"]++
			}
		case len(running) > 0:
			s.end(s.c.ExecutionOf(running[s.pick(len(running))]))
		default:
			s.t.Fatalf("the case is %s, and nobody can do anything", s.c.Status())
		}
	}
	s.t.Fatalf("the case does not end")
}

// ready returns the work that can start. The rows among it must be those that following the changes leads to.
func (s *rowSiege) ready() (ready []enact.Work) {
	now := map[string]enact.RowsOnOffer{}
	offers, _ := s.c.Offers()
	if s.c.Status() == casefile.Active {
		for _, offer := range s.c.Run.Items().OnOffer() {
			now[offer.Activity] = offer
		}
	}
	for activity := range s.model.jobs {
		added, dropped := now[activity].Since(s.offered[activity])
		for _, row := range dropped {
			delete(s.tasks, enact.Work{Activity: activity, Item: row.Item})
		}
		for _, row := range added {
			s.tasks[enact.Work{Activity: activity, Item: row.Item}] = true
		}
	}
	s.offered = now
	rows := map[enact.Work]bool{}
	for _, offer := range offers {
		if s.model.jobs[offer.Activity].ForEach == "" {
			ready = append(ready, enact.Work{Activity: offer.Activity})
		}
		for key := range s.lastKey + 1 {
			if w := (enact.Work{Activity: offer.Activity, Item: strconv.Itoa(key)}); s.c.Run.Items().IsReady(w) {
				ready, rows[w] = append(ready, w), true
			}
		}
	}
	same(s.t, "the rows on the worklist", s.tasks, rows)
	return ready
}

func (s *rowSiege) end(e *casefile.Execution) {
	switch {
	case s.fails(20):
		must(s.c.Abort(e.Number, casefile.Report{Reason: "failed"}))(s.t)
	case e.Item() != "" && s.pick(15) == 14:
		s.seen["row released"]++
		ok(s.t, s.c.Release(e.Number))
	default:
		s.commit(e)
	}
}

func (s *rowSiege) commit(e *casefile.Execution) {
	s.act(e)
	ok(s.t, s.c.Commit(e.Number, answer(s.model.jobs[e.Node()], s.callOf(e).inputs, s.truth)))
}
