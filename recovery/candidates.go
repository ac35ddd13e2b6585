package recovery

import "github.com/backstitch-bpm/backstitch/process"

// candidates returns the executions that the trouble may have come from. It
// walks back from the suspects' writers, or else from the aborted step, through
// sources and through the decisions that steps are under.
func candidates(run *process.Run, in Incident) map[*process.Step]bool {
	var stack []*process.Step
	for _, field := range storedBehind(run, in.Suspects) {
		stack = append(stack, in.writer(run, field))
	}
	if len(in.Suspects) == 0 || in.aborted() == nil {
		stack = append(stack, in.subject())
	}

	met, points := map[*process.Step]bool{}, map[*process.Step]bool{}
	for len(stack) > 0 {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s == nil || !s.InTrace() || met[s] {
			continue
		}
		met[s] = true
		if isPoint(s) {
			points[s] = true
		}
		stack = append(stack, s.Under, s.Cause)
		if s.Stray {
			stack = append(stack, run.DecisionsOver(s)...)
		}
		for _, field := range run.Reads(s) {
			stack = append(stack, run.Source(s, field))
		}
	}
	return points
}

// isPoint reports whether a case can be rolled back to s.
func isPoint(s *process.Step) bool {
	return s.Kind == process.Execution && s.State == process.Committed
}
