package recovery

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// table is the trace laid out for the forward pass: a row per step, with steps
// and stored fields as indexes. Row 0 is the start of the case. It is never
// affected, so 0 also stands for "no step".
type table struct {
	run   *process.Run
	rows  []row
	rowOf map[*process.Step]int

	fields     []string
	fieldIndex map[string]int
	conflicted map[int]bool

	spheres []sphere
	// settled are pairs of rows: an execution, and the one by which the process compensates it.
	settled [][2]int
	// closing are the writes that the case's completion brought about.
	closing []*process.Step
}

type row struct {
	step            *process.Step
	reads           []read
	mayWrite, wrote []int
	under, cause    int
	// after are, for a stray, the aborts that its engine went on from. They come later in the trace.
	after []int
	// ruleReads and ruleWrites are those of the rules that the step can set off.
	ruleReads, ruleWrites []int
}

type read struct {
	field, source int
	conflicted    bool
}

type sphere struct {
	name    string
	members []int
}

func newTable(run *process.Run) *table {
	t := &table{run: run, rowOf: map[*process.Step]int{}, fieldIndex: map[string]int{}, conflicted: map[int]bool{}}
	for _, field := range run.Conflicted() {
		t.conflicted[t.field(field)] = true
	}
	t.rows = []row{{step: run.Origin()}}
	for _, s := range run.Trace() {
		t.rowOf[s], t.rows = len(t.rows), append(t.rows, row{step: s})
	}

	for i := range t.rows {
		reads, writes := run.RuleAccess(t.rows[i].step)
		t.rows[i].ruleReads, t.rows[i].ruleWrites = t.indexes(reads), t.indexes(writes)
	}
	failed := run.Failed()
	mayWrite := map[string][]int{} // by node: a decision's region may be large
	for i := 1; i < len(t.rows); i++ {
		r := &t.rows[i]
		s := r.step
		if _, known := mayWrite[s.Node()]; !known || s.Node() == "" {
			mayWrite[s.Node()] = t.indexes(run.MayWrite(s))
		}
		r.mayWrite, r.wrote = mayWrite[s.Node()], t.indexes(s.Writes().Keys())
		r.under, r.cause = t.rowOf[s.Under], t.rowOf[s.Cause]
		for _, key := range run.Process().Schema().Stored(run.Reads(s)) {
			// A difference that an earlier plan's pin accepted stays accepted.
			if field := t.field(key); !slices.Contains(s.Accepted, key) {
				r.reads = append(r.reads, read{field, t.rowOf[run.Source(s, key)], t.conflicted[field]})
			}
		}
		for _, abort := range failed {
			if s.Stray && abort.ID < s.ID {
				r.after = append(r.after, t.rowOf[abort])
			}
		}
		if s.Closing {
			t.closing = append(t.closing, s)
		}
		for _, name := range s.Activity().Spheres {
			t.join(name, i)
		}
		if target := t.rowOf[s.Compensates]; target != 0 && (s.Acted || s.State == process.Started) {
			t.settled = append(t.settled, [2]int{target, i})
		}
	}
	return t
}

func (t *table) field(key string) int {
	i, known := t.fieldIndex[key]
	if !known {
		i = len(t.fields)
		t.fieldIndex[key], t.fields = i, append(t.fields, key)
	}
	return i
}

func (t *table) indexes(keys []string) []int {
	indexes := make([]int, len(keys))
	for i, key := range keys {
		indexes[i] = t.field(key)
	}
	return indexes
}

func (t *table) join(name string, row int) {
	i := slices.IndexFunc(t.spheres, func(s sphere) bool { return s.name == name })
	if i < 0 {
		i, t.spheres = len(t.spheres), append(t.spheres, sphere{name: name})
	}
	t.spheres[i].members = append(t.spheres[i].members, row)
}
