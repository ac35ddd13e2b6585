package recovery

import (
	"slices"
)

// mend advises on fields that are believed to be wrong: correct them, or else go back to whoever wrote them.
// Going back comes first if one of them cannot be corrected, since a correction would leave that one wrong.
// The purpose ends the sentence "Correct these…".
func (a *adviser) mend(fields []string, purpose string) {
	correctable, others := a.splitByCorrectable(fields)
	if len(others) > 0 {
		a.goBackToWriter(others, ", which an operator cannot correct")
	}
	a.correctInTurn(correctable, purpose)
	if len(correctable) > 0 && a.blamed == nil {
		a.goBackToWriter(correctable, "")
	}
}

// correct advises correcting those of some fields that can be corrected.
func (a *adviser) correct(fields []string, purpose string) {
	correctable, _ := a.splitByCorrectable(fields)
	a.correctInTurn(correctable, purpose)
}

// splitByCorrectable divides the stored fields behind some fields by whether each could be corrected on its own.
func (a *adviser) splitByCorrectable(fields []string) (correctable, others []string) {
	fields = a.correctableBehind(fields)
	whatIfs := make([]whatIf, len(fields))
	for i, key := range fields {
		whatIfs[i] = a.correcting([]string{key})
	}
	for i, cost := range a.costs(whatIfs) {
		field, _ := a.Schema.Field(fields[i])
		_, confirmed := a.actual[fields[i]]
		writer := a.writer(fields[i])
		mayBeLost := cost.losesCorrection || (writer.State == SetAside && writer != a.blamed)
		if (field.IsCorrectable() || confirmed) && !mayBeLost {
			correctable = append(correctable, fields[i])
		} else {
			others = append(others, fields[i])
		}
	}
	return correctable, others
}

// correctInTurn advises one correction of all the fields that can go together. A field whose writer
// that would redo cannot, so those get a second piece of advice.
func (a *adviser) correctInTurn(fields []string, purpose string) {
	first, overtaken := a.splitByOvertaken(fields)
	second, _ := a.splitByOvertaken(overtaken)
	for _, together := range [][]string{first, second} {
		if len(together) > 0 {
			a.addDespiteIrreversible(Advice{Remedy: Correct, Fields: together},
				sentence("Correct %s%s", few(a.labels(together)), purpose))
		}
	}
}

func (a *adviser) splitByOvertaken(fields []string) (lasting, overtaken []string) {
	if len(fields) < 2 {
		return fields, nil
	}
	p := a.reach(nil, a.correcting(fields))
	for _, field := range fields {
		if p.affected[a.rowOf[a.writer(field).ID]] == 0 {
			lasting = append(lasting, field)
		} else {
			overtaken = append(overtaken, field)
		}
	}
	return lasting, overtaken
}

// goBackToWriter advises going back to the first execution that wrote one of the fields.
// An irreversible one is passed over: a rollback point cannot be pinned, so it would be done twice.
func (a *adviser) goBackToWriter(fields []string, remark string) {
	var point *Step
	for _, field := range fields {
		writer := a.writer(field)
		if writer.isPoint() && !writer.blocks() && (point == nil || a.rowOf[writer.ID] < a.rowOf[point.ID]) {
			point = writer
		}
	}
	if point == nil {
		return
	}
	wrote := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return a.writer(field) != point })
	a.addDespiteIrreversible(Advice{Remedy: Rollback, Point: point},
		sentence("Go back to %s for a new %s%s", point.name(), few(a.labels(wrote)), remark))
}

// addDespiteIrreversible is add for a wrong value, which is worth mending even if something irreversible
// read it. The reason is the clause, with a warning of whatever must then be kept.
func (a *adviser) addDespiteIrreversible(advice Advice, clause string) {
	plan := a.planFor(advice)
	if plan == nil || a.has(advice) {
		return
	}
	var titles []string
	for _, row := range slices.Concat(plan.Redo, plan.IfChanged) {
		title := row.Execution.name()
		isKnown := row.Execution == a.subject // the incident itself is that it cannot be undone
		if row.Irreversible && !isKnown && !slices.Contains(titles, title) {
			titles = append(titles, title)
		}
	}
	advice.Reason = clause + "."
	if len(titles) > 0 {
		advice.Reason = sentence("%s, but mind that %s cannot be taken back.", clause, few(titles))
	}
	a.list = append(a.list, advice)
}

// few joins names as a sentence does, and only counts those after the first few.
func few(names []string) string {
	const named = 4
	if len(names) > named+1 {
		names = append(slices.Clip(names[:named]), sentence("%d more", len(names)-named))
	}
	return InWords(names)
}
