package recovery

// candidates returns the executions that the trouble may have come from. It
// walks back from the suspects' writers, or else from the aborted step, through
// sources and through the decisions that steps are under.
func (q *inquiry) candidates() map[*Step]bool {
	var stack []*Step
	for _, field := range q.storedBehind(q.suspects) {
		for _, key := range q.cellsOf(field) {
			stack = append(stack, q.writer(key))
		}
	}
	if len(q.suspects) == 0 || q.aborted == nil {
		stack = append(stack, q.subject)
	}

	met, points := map[*Step]bool{}, map[*Step]bool{}
	columnsMet := map[*Column]bool{}
	for len(stack) > 0 {
		s := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if s == nil || met[s] {
			continue
		}
		met[s] = true
		if s.isPoint() {
			points[s] = true
		}
		stack = append(stack, q.step(s.Under), q.step(s.Cause))
		if s.Stray {
			stack = append(stack, q.decisionsOver(s)...)
		}
		for _, read := range s.Reads {
			stack = append(stack, q.step(read.Source))
			if read.Column != nil && !columnsMet[read.Column] {
				columnsMet[read.Column] = true
				for _, id := range read.Column.Sources {
					stack = append(stack, q.step(id))
				}
			}
		}
	}
	return points
}
