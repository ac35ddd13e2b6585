package recovery_test

import (
	"math/big"
	"strings"

	"github.com/backstitch-bpm/backstitch/recovery"
)

var troubles = map[string]recovery.Trouble{
	"no-way-on": recovery.NoWayOn, "deadlock": recovery.Deadlocked, "inputs-changed": recovery.InputsChanged,
	"not-reached": recovery.NotReached, "effect-reversed": recovery.EffectReversed,
	"wrong-outputs": recovery.WrongOutputs, "overdue": recovery.Overdue, "beyond-plans": recovery.BeyondPlans,
}

func (s *scenario) advise(w *words) string {
	incident := s.lastAbort()
	var known recovery.Circumstances
	for w.more() {
		switch word := w.next(); word {
		case "on":
			if known.Trouble = troubles[w.next()]; known.Trouble == recovery.Reported {
				s.fail("there is no such trouble")
			}
		case "code":
			known.Transient = s.process.Definition().IsTransient(w.next())
		case "ended-late":
			known.EndedLate = true
		case "failed":
			for _, item := range w.list() {
				known.Failed = append(known.Failed, readApproach(item))
			}
		case "precedents":
			for _, item := range w.list() {
				known.Records = append(known.Records, s.readRecord(item))
			}
		default:
			s.readIncident(&incident, word, w)
		}
	}
	candidates := recovery.Diagnose(s.trace, incident, big.NewRat(1, 1)).Candidates
	var a answer
	for _, advice := range recovery.Advise(s.trace, incident, known, candidates) {
		about := strings.Join(advice.Fields, ", ")
		if advice.Point != nil {
			about = showStep(advice.Point)
		}
		a.add(string(advice.Remedy), "%s", strings.TrimPrefix(about+": "+advice.Reason, ": "))
	}
	return a.text()
}

func readApproach(item string) recovery.Approach {
	remedy, activity, _ := strings.Cut(item, ":")
	return recovery.Approach{Remedy: recovery.Remedy(remedy), Activity: activity}
}

func (s *scenario) readRecord(item string) recovery.Record {
	approach, figures, _ := strings.Cut(item, "=")
	worked, tried, _ := strings.Cut(figures, "/")
	return recovery.Record{Approach: readApproach(approach), Worked: s.number(worked), Tried: s.number(tried)}
}
