package diagram

import (
	"math/big"

	"github.com/backstitch-bpm/backstitch/process"
)

// constraintFlows draws a definition with no flows: a solid arrow for data and a dashed one for policy.
// It leaves out an arrow that others imply, but never a solid one for the sake of a dashed one.
func constraintFlows(activities []process.Activity, constraints []process.Constraint) (flows []Flow) {
	all, hard := newOrder(activities), newOrder(activities)
	awaited := map[string]bool{}
	for _, k := range constraints {
		if all.add(k); k.Hard {
			hard.add(k)
		}
		awaited[k.From] = true
	}
	for _, k := range constraints {
		if (k.Hard && !hard.implies(k)) || !all.implies(k) {
			flows = append(flows, Flow{From: k.From, To: k.To, Dashed: !k.Hard})
		}
	}
	for _, a := range activities {
		if len(all[a.Key].before) == 0 {
			flows = append(flows, Flow{From: process.Start, To: a.Key})
		}
		if !awaited[a.Key] {
			flows = append(flows, Flow{From: a.Key, To: process.End})
		}
	}
	return flows
}

// order says, by key, what each activity waits for. It has no cycle.
type order map[string]*waiter

type waiter struct {
	bit    int
	before []*waiter
	// further has the bits of all that those before it wait for, once that has been worked out.
	further *big.Int
}

func newOrder(activities []process.Activity) order {
	o := order{}
	for i, a := range activities {
		o[a.Key] = &waiter{bit: i}
	}
	return o
}

func (o order) add(k process.Constraint) { o[k.To].before = append(o[k.To].before, o[k.From]) }

// implies reports whether a constraint also holds by way of another activity.
func (o order) implies(k process.Constraint) bool { return o[k.To].beyond().Bit(o[k.From].bit) == 1 }

func (w *waiter) beyond() *big.Int {
	if w.further == nil {
		w.further = new(big.Int)
		for _, earlier := range w.before {
			w.further.Or(w.further, earlier.beyond())
			for _, next := range earlier.before {
				w.further.SetBit(w.further, next.bit, 1)
			}
		}
	}
	return w.further
}
