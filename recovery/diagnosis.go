package recovery

import (
	"math/big"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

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
func Diagnose(run *process.Run, in Incident, beta *big.Rat) Diagnosis {
	t := newTable(run)
	executions := slices.DeleteFunc(run.Trace(), func(s *process.Step) bool { return s.Kind != process.Execution })
	bad := badFields(run, executions, in)
	return Diagnosis{
		Executions:   len(executions),
		BadFields:    bad,
		Candidates:   rank(t, executions, bad, in, beta),
		Alternatives: alternatives(t, in),
	}
}
