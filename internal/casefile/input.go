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

// faults collects what is wrong with the fields of one request, so that a form
// can show it all at once. The first fault's code stands for all.
type faults struct{ problem.Error }

func (f *faults) add(code problem.Code, field, format string, args ...any) {
	if len(f.Causes) == 0 {
		f.Code = code
	}
	if len(f.Causes) < maxCauses {
		message := fmt.Sprintf(format, args...)
		f.Causes = append(f.Causes, problem.Cause{Field: field, Message: message})
		f.Message = strings.TrimSpace(f.Message + " " + message)
	}
}

func (f *faults) err() error {
	if len(f.Causes) == 0 {
		return nil
	}
	return &f.Error
}

// field returns a field that the definition declares, or that an engine has added to this case.
func (c *Case) field(key string) (versioning.Field, bool) {
	field, declared := c.Process.Schema().Field(key)
	return field, declared || slices.Contains(c.History.Fields(), key)
}

// values checks input against the document. If writer is not nil, it may only
// hold fields which that activity writes.
func (c *Case) values(input Input, writer *process.Activity, f *faults) versioning.Values {
	keys, fields := slices.Sorted(maps.Keys(input)), []versioning.Field{}
	for _, key := range keys {
		switch field, exists := c.field(key); {
		case !exists:
			f.add(problem.NotWritable, key, "There is no field %.80q in %s.", key, c.Process.Definition().Title())
		case field.IsDerived():
			f.add(problem.NotWritable, key, "“%s” is computed from other fields and cannot be written.", field.Title())
		case writer != nil && writer.Writes != nil && !slices.Contains(writer.Writes, key):
			f.add(problem.NotWritable, key, "%s does not write “%s”.", writer.Title(), field.Title())
		default:
			fields = append(fields, field)
		}
	}
	values := make(versioning.Values, len(fields))
	for _, field := range fields {
		values[field.Key] = decodeValue(field, input[field.Key], f)
	}
	return values
}

func decodeValue(field versioning.Field, raw []byte, f *faults) versioning.Value {
	v, err := field.Decode(raw)
	if errors.Is(err, versioning.ErrLimit) {
		f.add(problem.LimitExceeded, field.Key, "“%s” %v.", field.Title(), err)
	} else if err != nil {
		f.add(problem.InvalidValue, field.Key, "“%s” %v.", field.Title(), err)
	}
	return v
}

// requireValues adds a fault for each required field that an activity writes and has left empty.
func (c *Case) requireValues(outputs versioning.Values, writer process.Activity, f *faults) {
	keys := writer.Writes
	if keys == nil {
		keys = outputs.Keys()
	}
	for _, key := range c.Process.Schema().Stored(keys) {
		field, _ := c.Process.Schema().Field(key)
		reported := slices.ContainsFunc(f.Causes, func(cause problem.Cause) bool { return cause.Field == key })
		if field.Required && strings.TrimSpace(outputs[key].String()) == "" && !reported {
			f.add(problem.InvalidValue, key, "“%s” is required.", field.Title())
		}
	}
}

func (c *Case) checkSuspects(suspects []string, f *faults) {
	for _, key := range suspects {
		if _, exists := c.field(key); !exists {
			f.add(problem.InvalidValue, "suspects", "There is no field %.80q in %s to suspect.", key, c.Process.Definition().Title())
		}
	}
}

// checkName guards a short text that is stored in a column and searched for.
func checkName(field, text string, f *faults) {
	if len(text) > maxNameBytes {
		f.add(problem.LimitExceeded, field, "The %s is over the limit of %d bytes.", field, maxNameBytes)
	} else if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
		f.add(problem.InvalidRequest, field, "The %s must be one line of printable text.", field)
	}
}

// checkNote guards free text. If need is not empty it says why there must be some.
func checkNote(field, text, need string, f *faults) {
	switch {
	case need != "" && strings.TrimSpace(text) == "":
		f.add(problem.InvalidRequest, field, "Give a %s: %s.", field, need)
	case len(text) > maxNoteBytes:
		f.add(problem.LimitExceeded, field, "The %s is over the limit of 64 KB.", field)
	case !utf8.ValidString(text):
		f.add(problem.InvalidRequest, field, "The %s is not valid UTF-8 text.", field)
	}
}

// numbered returns the nth of items, counting from 1.
func numbered[T any](items []T, n int, what string) (item T, err error) {
	if n < 1 || n > len(items) {
		return item, problem.New(problem.NotFound, "This case has no %s %d.", what, n)
	}
	return items[n-1], nil
}
