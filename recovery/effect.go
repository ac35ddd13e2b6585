package recovery

import (
	"math/bits"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// standingEffect returns the effect that s has, or may have, left in the world.
// An execution and the one that compensated it cancel out: undoing a refund
// alone would leave the charge.
func standingEffect(s *process.Step) process.Effect {
	activity := s.Activity()
	mayRefundTwice := s.State == process.Aborted && activity.Effect == process.Irreversible
	if !activity.HasEffect() || !s.Acted || s.Compensated || (s.Compensates != nil && !mayRefundTwice) {
		return process.NoEffect
	}
	return activity.Effect
}

// blocks reports whether affecting s makes a plan infeasible: it would undo or
// interrupt something irreversible.
func blocks(s *process.Step) bool {
	return standingEffect(s) == process.Irreversible ||
		(s.State == process.Started && s.Activity().Effect == process.Irreversible)
}

// needsUndo reports whether an affected execution leaves anything to take back.
func needsUndo(run *process.Run, s *process.Step) bool {
	activity := s.Activity()
	mayWrite := activity.Writes == nil || len(run.MayWrite(s)) > 0
	return (s.State == process.Committed && mayWrite) || (activity.HasEffect() && s.Acted)
}

// cost is what a what-if comes to, without the details of a plan.
type cost struct {
	redo, compensations int
	feasible            bool
	// overtaken reports that the writer of a corrected field is itself affected.
	overtaken bool
}

func (t *table) costs(whatIfs []whatIf) []cost {
	var executions, compensable, blocking []int
	for i, r := range t.rows {
		if r.step.Kind == process.Execution {
			executions = append(executions, i)
		}
		if standingEffect(r.step) == process.Compensable {
			compensable = append(compensable, i)
		}
		if blocks(r.step) {
			blocking = append(blocking, i)
		}
	}
	costs := make([]cost, 0, len(whatIfs))
	for batch := range slices.Chunk(whatIfs, laneCount) {
		p := t.play(batch, nil)
		redo, compensations, blocked := p.count(executions), p.count(compensable), p.count(blocking)
		for lane, w := range batch {
			costs = append(costs, cost{
				redo: redo[lane], compensations: compensations[lane], feasible: blocked[lane] == 0,
				overtaken: slices.ContainsFunc(w.corrections, func(c correction) bool { return p.affected[c.row]&(1<<lane) != 0 }),
			})
		}
	}
	return costs
}

// count returns, for each lane, how many of rows are affected.
func (p *pass) count(rows []int) (counts [laneCount]int) {
	for _, row := range rows {
		for in := uint64(p.affected[row]); in != 0; in &= in - 1 {
			counts[bits.TrailingZeros64(in)]++
		}
	}
	return counts
}
