package recovery

import "github.com/backstitch-bpm/backstitch/process"

// Refusal says why no plan can be made for a request.
type Refusal struct {
	Code RefusalCode
	// Field is the field at fault, if one is.
	Field   string
	Message string
}

// RefusalCode names a kind of refusal.
type RefusalCode string

// The kinds of refusal.
const (
	InvalidRemedy       RefusalCode = "invalid_remedy"
	NotWritable         RefusalCode = "not_writable"
	NotCorrectable      RefusalCode = "not_correctable"
	CorrectionOvertaken RefusalCode = "correction_overtaken"
	CannotKeep          RefusalCode = "cannot_keep"
)

func (r *Refusal) Error() string { return r.Message }

func refuse(code RefusalCode, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: sentence(format, args...)}
}

func (r *Refusal) in(field string) *Refusal {
	r.Field = field
	return r
}

func notCorrectable(run *process.Run, field string) *Refusal {
	return refuse(NotCorrectable, "%s cannot be set by an operator. Redo the activity that writes it.", label(run, field)).in(field)
}

func overtaken(run *process.Run, field string, writer *process.Step) *Refusal {
	return refuse(CorrectionOvertaken, "%s came from %s, which this plan would redo, so the correction would be lost.",
		label(run, field), name(writer)).in(field)
}

func wrongGuess(in Incident) *Refusal {
	return refuse(InvalidRemedy, "The provisional result of %s is known to be wrong. Correct every field that differs, undo it, or keep execution %d to accept it.",
		in.Blamed.Title(), in.Blamed.Number)
}
