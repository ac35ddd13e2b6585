package recovery

import (
	"cmp"
	"math/big"
	"slices"
)

// Candidate is a point to roll back to, with its figures. They are exact
// fractions from 0 to 1, so that equal scores tie.
type Candidate struct {
	Execution *Step
	// Reparability is the share of the bad fields that the execution, or any
	// after it, may write: how much of the suspect data a rollback covers.
	Reparability *big.Rat
	// Reactivity is the share of all executions that are not redone: the work kept.
	Reactivity *big.Rat
	Score      *big.Rat
	// Redo and Compensations count what a rollback to this point would cause.
	Redo, Compensations int
	Feasible            bool
	// Distance counts the candidates that are later in the trace. Of equal scores, the lowest ranks first.
	Distance int
}

// rank scores the candidates, and sorts the feasible ones first, then the
// higher score, then the later execution.
func (q *inquiry) rank(executions []*Step, bad []BadField, beta *big.Rat) []Candidate {
	points := q.candidates()
	uncovered := map[string]bool{}
	badCells := map[string][]string{}
	for _, b := range bad {
		uncovered[b.Field] = true
		column := q.Schema.Column(b.Field)
		badCells[column] = append(badCells[column], b.Field)
	}
	ranked, followed := []Candidate{}, map[Place]bool{}
	var rollbacks []whatIf
	for _, e := range slices.Backward(executions) {
		if work := (Place{Node: e.Place.Node, Item: e.Place.Item}); !followed[work] {
			followed[work] = true
			for _, field := range q.Schema.WithDerived(e.MayWrite) {
				delete(uncovered, field)
				delete(uncovered, q.Schema.Column(field))
				for _, cell := range badCells[field] {
					delete(uncovered, cell)
				}
			}
		}
		if points[e] {
			covered := share(len(bad)-len(uncovered), len(bad))
			ranked = append(ranked, Candidate{Execution: e, Distance: len(ranked), Reparability: covered})
			rollbacks = append(rollbacks, q.rollingBack(e))
		}
	}
	for i, cost := range q.costs(rollbacks) {
		c := &ranked[i]
		c.Redo = cost.redo
		c.Compensations = cost.compensations
		c.Feasible = cost.feasible
		c.Reactivity = share(len(executions)-cost.redo, len(executions))
		c.Score = fBeta(c.Reparability, c.Reactivity, beta)
	}

	slices.SortStableFunc(ranked, func(a, b Candidate) int {
		return cmp.Or(trueFirst(a.Feasible, b.Feasible), b.Score.Cmp(a.Score))
	})
	return ranked
}

// fBeta is the weighted harmonic mean of the two figures. A beta below 1
// favours reparability, and one above 1 reactivity.
func fBeta(reparability, reactivity, beta *big.Rat) *big.Rat {
	if beta.Sign() == 0 {
		return reparability
	}
	if reparability.Sign() == 0 || reactivity.Sign() == 0 {
		return new(big.Rat)
	}
	squared := new(big.Rat).Mul(beta, beta)
	above := new(big.Rat).Add(big.NewRat(1, 1), squared)
	above.Mul(above, reparability).Mul(above, reactivity)
	below := new(big.Rat).Mul(squared, reparability)
	return above.Quo(above, below.Add(below, reactivity))
}

// share is part/whole. All of nothing is covered.
func share(part, whole int) *big.Rat {
	if whole == 0 {
		return big.NewRat(1, 1)
	}
	return big.NewRat(int64(part), int64(whole))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
