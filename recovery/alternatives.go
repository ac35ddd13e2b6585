package recovery

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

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
func alternatives(t *table, in Incident) []Alternative {
	run, fields := t.run, in.Suspects
	if len(fields) == 0 && in.subject() != nil {
		fields = run.Reads(in.subject())
	}
	fields = storedBehind(run, fields)
	writers := map[string]*process.Step{}
	for _, field := range fields {
		writers[field] = in.writer(run, field)
	}
	slices.SortStableFunc(fields, func(a, b string) int {
		return trueFirst(writers[a].Kind == process.Origin, writers[b].Kind == process.Origin)
	})

	remedies := []whatIf{t.whatIf(in, Request{Remedy: Retry})}
	for _, field := range fields {
		remedies = append(remedies, t.whatIf(in, Request{Remedy: Correct, Fields: versioning.Values{field: {}}}))
	}
	costs := t.costs(remedies)

	retry := "Close the incident as a false alarm. Nothing changes."
	if s := in.aborted(); s != nil {
		retry = sentence("Try %s again with the same values.", name(s))
	}
	list := []Alternative{costs[0].alternative(Retry, []string{}, retry)}
	if in.hasWrongGuess() {
		list[0].Feasible, list[0].Reason = false, wrongGuess(in).Message
	}
	for i, key := range fields {
		_, confirmed := in.Actual[key]
		cost, writer := costs[i+1], writers[key]
		a := cost.alternative(Correct, []string{key}, sentence("Replace %s, which came from %s.", label(run, key), name(writer)))
		if field, _ := run.Process().Schema().Field(key); !field.IsCorrectable() && !confirmed {
			a.Feasible, a.Reason = false, notCorrectable(run, key).Message
		} else if cost.overtaken {
			a.Feasible, a.Reason = false, overtaken(run, key, writer).Message
		} else if s := in.aborted(); s != nil && slices.Contains(s.Activity().Writes, key) {
			a.Reason += sentence(" The redo of %s may write over it.", name(s))
		}
		list = append(list, a)
	}
	return list
}

func (c cost) alternative(remedy Remedy, fields []string, reason string) Alternative {
	if !c.feasible {
		reason += " This would undo or repeat something irreversible."
	}
	return Alternative{Remedy: remedy, Fields: fields, Feasible: c.feasible, RedoCount: c.redo, Reason: reason}
}
