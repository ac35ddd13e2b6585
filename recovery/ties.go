package recovery

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// Departure is a step that must leave the trace, and why.
type Departure struct {
	Step   int    `json:"step"`
	Reason string `json:"reason"`
}

// Standing is how sure a step's place in the trace is.
type Standing int

// The standings.
const (
	Gone       Standing = iota // it has left the trace
	InQuestion                 // it is affected or set aside
	Kept
)

// Ties say which steps must leave the trace together, whatever their inputs turn out to be. There are two kinds:
//
//   - A step goes with a decision that it is under.
//   - A compensable execution goes with a compensated one that it was built on: one whose value it read, directly or
//     through other steps. So a ticket is cancelled before its reservation, even if the new one gets the same seat.
//
// A plan asks at its approval, and its case asks again whenever a step that was set aside does not stand.
// All those questions together cost no more than one look at each tie.
type Ties struct {
	steps          map[int]*Step
	readers, under map[int][]int
	columns        map[*Column]int
	// followed are the steps whose readers have been told of a compensation.
	followed map[int]bool
}

// TiesIn finds the ties of a trace.
func TiesIn(trace Trace) *Ties {
	t := &Ties{
		steps:   make(map[int]*Step, len(trace.Steps)),
		readers: map[int][]int{}, under: map[int][]int{}, followed: map[int]bool{}, columns: map[*Column]int{},
	}
	for _, steps := range [][]Step{trace.Steps, trace.Former} {
		for i := range steps {
			t.add(&steps[i])
		}
	}
	return t
}

func (t *Ties) add(s *Step) {
	t.steps[s.ID] = s
	if s.Under != 0 {
		t.under[s.Under] = append(t.under[s.Under], s.ID)
	}
	for _, read := range s.Reads {
		if read.Source != 0 {
			t.readers[read.Source] = append(t.readers[read.Source], s.ID)
		}
		if read.Column != nil {
			id := t.carrierFor(read.Column)
			t.readers[id] = append(t.readers[id], s.ID)
		}
	}
}

// carrierFor returns an ID below 0 that stands for a column, between its writers and its readers.
func (t *Ties) carrierFor(column *Column) int {
	if t.columns[column] == 0 {
		t.columns[column] = -1 - len(t.columns)
		for _, source := range column.Sources {
			t.readers[source] = append(t.readers[source], t.columns[column])
		}
	}
	return t.columns[column]
}

// Under returns the steps whose innermost decision is the one with that ID. The caller must not change it.
func (t *Ties) Under(decision int) []int { return t.under[decision] }

// Follow returns some departures and all that they bring with them, which the caller must then carry out. A kept step
// is among them only if it is under a decision that goes. What is gone already is left out, but passes its ties on.
func (t *Ties) Follow(first []Departure, standing func(id int) Standing) []Departure {
	f := following{Ties: t, standing: standing, listed: map[int]bool{}}
	for _, d := range first {
		f.list(d)
	}
	for i := 0; i < len(f.all); i++ {
		s := t.steps[f.all[i].Step]
		for _, id := range t.under[s.ID] {
			f.list(Departure{id, sentence("It followed from %s, which is made again.", s.name())})
		}
		if standing(s.ID) == InQuestion && s.standingEffect() == process.Compensable {
			f.listBuiltOn(s)
		}
	}
	return slices.DeleteFunc(f.all, func(d Departure) bool { return standing(d.Step) == Gone })
}

// following is one call of [Ties.Follow].
type following struct {
	*Ties
	standing func(id int) Standing
	all      []Departure
	listed   map[int]bool
}

func (f *following) list(d Departure) {
	if !f.listed[d.Step] {
		f.listed[d.Step] = true
		f.all = append(f.all, d)
	}
}

func (f *following) listBuiltOn(compensated *Step) {
	reason := sentence("It was built on %s, whose effect is compensated.", compensated.name())
	for carriers := []int{compensated.ID}; len(carriers) > 0; carriers = carriers[1:] {
		if f.followed[carriers[0]] {
			continue
		}
		f.followed[carriers[0]] = true
		for _, id := range f.readers[carriers[0]] {
			if id < 0 {
				carriers = append(carriers, id)
				continue
			}
			reader, standing := f.steps[id], f.standing(id)
			if standing == Kept && reader.Kind != Write { // it is pinned, so its values stay as they are
				continue
			}
			carriers = append(carriers, id)
			if standing == InQuestion && reader.mayNeedCompensation() {
				f.list(Departure{id, reason})
			}
		}
	}
}
