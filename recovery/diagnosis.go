package recovery

import "math/big"

// Diagnosis is what an operator needs to choose a remedy.
type Diagnosis struct {
	// Executions counts the executions of the trace.
	Executions   int
	BadFields    []BadField
	Candidates   []Candidate // best first
	Alternatives []Alternative
}

// Diagnose finds the bad fields of an incident, ranks the points to roll back
// to by their F-beta score, and lists the remedies that need no such point.
func Diagnose(trace Trace, in Incident, beta *big.Rat) Diagnosis {
	q := inquire(trace, in)
	executions := q.executions()
	bad := q.badFields(executions)
	return Diagnosis{
		Executions:   len(executions),
		BadFields:    bad,
		Candidates:   q.rank(executions, bad, beta),
		Alternatives: q.alternatives(),
	}
}

func (t *table) executions() (executions []*Step) {
	for _, r := range t.rows {
		if r.Kind == Execution {
			executions = append(executions, r.Step)
		}
	}
	return executions
}
