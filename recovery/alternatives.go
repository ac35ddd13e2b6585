package recovery

import "slices"

// Alternative is a remedy that needs no rollback point. The score does not
// compare these, but one of them is often the answer.
type Alternative struct {
	Remedy Remedy `json:"remedy"`
	// Fields are the fields to correct.
	Fields    []string `json:"fields"`
	Feasible  bool     `json:"feasible"`
	RedoCount int      `json:"redo_count"`
	Reason    string   `json:"reason"`
}

// alternatives lists a retry, then a correction of each suspect, or else of
// each field that the aborted step read. Start values come first, because no
// rollback can mend those.
func (q *inquiry) alternatives() []Alternative {
	fields := q.suspects
	if len(fields) == 0 && q.subject != nil {
		fields = q.valuesRead(q.subject)
	}
	fields = q.correctableBehind(fields)
	writers := map[string]*Step{}
	for _, field := range fields {
		writers[field] = q.writer(field)
	}
	slices.SortStableFunc(fields, func(a, b string) int {
		return trueFirst(writers[a].Kind == Origin, writers[b].Kind == Origin)
	})

	whatIfs := []whatIf{q.repeating(q.retried())}
	for _, field := range fields {
		whatIfs = append(whatIfs, q.correcting([]string{field}))
	}
	costs := q.costs(whatIfs)

	list := []Alternative{q.retryAlternative(costs[0])}
	for i, field := range fields {
		list = append(list, q.correctAlternative(field, writers[field], costs[i+1]))
	}
	return list
}

func (q *inquiry) retryAlternative(c cost) Alternative {
	reason := "Close the incident as a false alarm. Nothing changes."
	if s := q.retried(); s != nil {
		reason = sentence("Try %s again with the same values.", s.name())
	} else if q.endedRun {
		reason = "Have the engine run the instance again, with the work so far."
	}
	a := c.alternative(Retry, []string{}, reason)
	if q.hasWrongGuess() {
		return a.refused(q.wrongGuess())
	}
	return a
}

func (q *inquiry) correctAlternative(key string, writer *Step, c cost) Alternative {
	a := c.alternative(Correct, []string{key}, sentence("Replace %s, which came from %s.", q.label(key), writer.name()))
	field, _ := q.Schema.Field(key)
	_, confirmed := q.actual[key]
	switch {
	case !field.IsCorrectable() && !confirmed:
		return a.refused(q.notCorrectable(key))
	case c.losesCorrection:
		return a.refused(q.correctionLost(key, writer))
	case q.aborted != nil && q.aborted.Kind == Execution && q.Schema.Covers(q.aborted.MayWrite, key):
		a.Reason += sentence(" The redo of %s may write over it.", q.aborted.name())
	}
	return a
}

func (c cost) alternative(remedy Remedy, fields []string, reason string) Alternative {
	if !c.feasible {
		reason += " This would undo or repeat something irreversible."
	}
	return Alternative{Remedy: remedy, Fields: fields, Feasible: c.feasible, RedoCount: c.redo, Reason: reason}
}

func (a Alternative) refused(why *Refusal) Alternative {
	a.Feasible = false
	a.Reason = why.Message
	return a
}
