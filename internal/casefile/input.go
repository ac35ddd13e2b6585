package casefile

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	maxNameBytes = 200
	maxNoteBytes = 64 << 10
	maxCauses    = 20
)

// Input is field values as a caller sent them: JSON, not yet checked.
type Input map[string]json.RawMessage

// Checker collects what is wrong with the fields of one request, so that a form
// can show it all at once. The first fault's code stands for all.
type Checker struct {
	process *process.Process
	// history knows the fields that an engine has added to the case. It is nil for a case that has not begun.
	history *versioning.History
	refusal *problem.Error
}

// Checker returns a checker for one request to the case.
func (c *Case) Checker() *Checker { return &Checker{process: c.Process, history: &c.Versions.History} }

// Add notes a fault in a field of the request.
func (k *Checker) Add(code problem.Code, field, format string, args ...any) {
	if k.refusal == nil {
		k.refusal = &problem.Error{Code: code}
	}
	if r := k.refusal; len(r.Causes) < maxCauses {
		message := fmt.Sprintf(format, args...)
		r.Causes = append(r.Causes, problem.Cause{Field: field, Message: message})
		r.Message = strings.TrimSpace(r.Message + " " + message)
	}
}

// Err returns the refusal, or nil if nothing is wrong.
func (k *Checker) Err() error {
	if k.refusal == nil {
		return nil
	}
	return k.refusal
}

// field returns a field that the definition declares, or that an engine has added to the case.
func (k *Checker) field(key string) (versioning.Field, bool) {
	field, declared := k.process.Schema().Field(key)
	return field, declared || (k.history != nil && slices.Contains(k.history.Fields(), key))
}

// Values checks input against the document. If writer is not nil, it may only
// hold fields which that activity writes.
func (k *Checker) Values(input Input, writer *process.Activity) versioning.Values {
	var fields []versioning.Field
	for _, key := range slices.Sorted(maps.Keys(input)) {
		switch field, exists := k.field(key); {
		case !exists:
			k.Add(problem.NotWritable, key, "There is no field %.80q in %s.", key, k.process.Definition().Title())
		case field.IsDerived():
			k.Add(problem.NotWritable, key, "“%s” is computed from other fields and cannot be written.", field.Title())
		case writer != nil && writer.Writes != nil && !slices.Contains(writer.Writes, key):
			k.Add(problem.NotWritable, key, "%s does not write “%s”.", writer.Title(), field.Title())
		default:
			fields = append(fields, field)
		}
	}
	values := make(versioning.Values, len(fields))
	for _, field := range fields {
		values[field.Key] = k.Value(field, input[field.Key])
	}
	return values
}

// Value reads JSON as a value of a field.
func (k *Checker) Value(field versioning.Field, raw []byte) versioning.Value {
	v, err := field.Decode(raw)
	if errors.Is(err, versioning.ErrLimit) {
		k.Add(problem.LimitExceeded, field.Key, "“%s” %v.", field.Title(), err)
	} else if err != nil {
		k.Add(problem.InvalidValue, field.Key, "“%s” %v.", field.Title(), err)
	}
	return v
}

// required notes each required field among keys that values leave empty. Nil keys mean those that are given.
func (k *Checker) required(values versioning.Values, keys []string) {
	if keys == nil {
		keys = values.Keys()
	}
	for _, key := range keys {
		field, _ := k.process.Schema().Field(key)
		if field.Required && !field.IsDerived() && strings.TrimSpace(values[key].String()) == "" && !k.faults(key) {
			k.Add(problem.InvalidValue, key, "“%s” is required.", field.Title())
		}
	}
}

func (k *Checker) faults(field string) bool {
	return k.refusal != nil && slices.ContainsFunc(k.refusal.Causes, func(c problem.Cause) bool { return c.Field == field })
}

func (k *Checker) report(r Report) error {
	k.neededNote("reason", r.Reason, "say what went wrong")
	k.Name("code", r.Code)
	for _, key := range r.Suspects {
		if _, exists := k.field(key); !exists {
			k.Add(problem.InvalidValue, "suspects",
				"There is no field %.80q in %s to suspect.", key, k.process.Definition().Title())
		}
	}
	return k.Err()
}

// Name checks a short text that is stored in a column and searched for.
func (k *Checker) Name(field, text string) {
	if len(text) > maxNameBytes {
		k.Add(problem.LimitExceeded, field, "The %s is over the limit of %d bytes.", field, maxNameBytes)
	} else if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		k.Add(problem.InvalidRequest, field, "The %s must be one line of printable text.", field)
	}
}

// Note checks free text, which may be empty.
func (k *Checker) Note(field, text string) {
	if len(text) > maxNoteBytes {
		k.Add(problem.LimitExceeded, field, "The %s is over the limit of 64 KB.", field)
	} else if !utf8.ValidString(text) {
		k.Add(problem.InvalidRequest, field, "The %s is not valid UTF-8 text.", field)
	}
}

// neededNote checks free text, and says why there must be some.
func (k *Checker) neededNote(field, text, why string) {
	if strings.TrimSpace(text) == "" {
		k.Add(problem.InvalidRequest, field, "Give a %s: %s.", field, why)
		return
	}
	k.Note(field, text)
}

// numbered returns the nth of items, counting from 1.
func numbered[T any](items []T, n int, what string) (item T, err error) {
	if n < 1 || n > len(items) {
		return item, problem.New(problem.NotFound, "This case has no %s %d.", what, n)
	}
	return items[n-1], nil
}
