package recovery

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/process"
)

// BadField is a field whose value cannot be trusted, and why.
type BadField struct {
	Field  string `json:"field"`
	Reason string `json:"reason"`
}

// badFields begins with the suspects, or else with what the aborted step and
// the decisions over it read. It then follows each bad field into the derived
// fields that use it and into all that its readers may write.
func badFields(run *process.Run, executions []*process.Step, in Incident) []BadField {
	bad, known := []BadField{}, map[string]bool{}
	add := func(fields []string, reason func() string) {
		for _, field := range fields {
			if !known[field] {
				known[field], bad = true, append(bad, BadField{field, reason()})
			}
		}
	}

	add(in.Suspects, func() string { return "It was named as a suspect." })
	if failed := in.subject(); len(in.Suspects) == 0 && failed != nil {
		add(run.Reads(failed), func() string { return sentence("%s read it.", name(failed)) })
		for _, d := range run.DecisionsOver(failed) {
			add(run.Reads(d), func() string { return sentence("%s read it, and led to %s.", name(d), name(failed)) })
		}
	}

	readers := map[string][]*process.Step{}
	for _, e := range executions {
		for _, field := range run.Reads(e) {
			readers[field] = append(readers[field], e)
		}
	}
	followed := map[*process.Step]bool{}
	for i := 0; i < len(bad); i++ {
		field := bad[i].Field
		add(run.Process().Schema().WithDerived([]string{field}), func() string {
			return sentence("It is computed from %s.", label(run, field))
		})
		for _, e := range readers[field] {
			if !followed[e] {
				followed[e] = true
				add(run.MayWrite(e), func() string { return sentence("%s writes it, and read %s.", name(e), label(run, field)) })
			}
		}
	}
	return bad
}

// sentence formats a reason. One that begins with "the" gets its capital; a
// name keeps the case that its author gave it.
func sentence(format string, args ...any) string {
	text := fmt.Sprintf(format, args...)
	if len(text) > 4 && text[:4] == "the " {
		return "T" + text[1:]
	}
	return text
}
