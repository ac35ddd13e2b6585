// Package logs keeps the values of cases out of the log.
//
// A log line holds ids, routes and errors. Backstitch's own faults quote no
// value, but a refusal does, and so may an error from a database or a parser.
// Every logged error therefore goes through [Redact].
package logs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// New returns a logger that writes lines of JSON, or else of key=value, with every error redacted.
func New(w io.Writer, asJSON bool, level slog.Level) *slog.Logger {
	options := &slog.HandlerOptions{Level: level, ReplaceAttr: redactAttr}
	if asJSON {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}

func redactAttr(_ []string, attr slog.Attr) slog.Attr {
	if err, ok := attr.Value.Any().(error); ok {
		return slog.String(attr.Key, Redact(err).Error())
	}
	if attr.Key == "error" || attr.Key == "err" { // River logs errors as text
		return slog.String(attr.Key, withoutQuotations(attr.Value.String()))
	}
	return attr
}

// Redact returns an error that wraps err, and whose text has no refusal's message and nothing that err quotes.
func Redact(err error) error {
	if err == nil {
		return nil
	}
	return redacted{err, withoutQuotations(withoutValues(err.Error(), err))}
}

type redacted struct {
	cause error
	text  string
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }

// withoutValues replaces in text the words of each error in err's tree that can hold a value unquoted.
func withoutValues(text string, err error) string {
	switch e := err.(type) { //nolint:errorlint // it walks the tree itself, to find every one
	case *problem.Error:
		return strings.ReplaceAll(text, e.Error(), "refused with "+string(e.Code))
	case *json.UnmarshalTypeError:
		return strings.ReplaceAll(text, e.Error(), "JSON of the wrong type for "+e.Field)
	case interface{ Unwrap() []error }:
		for _, cause := range e.Unwrap() {
			text = withoutValues(text, cause)
		}
		return text
	case nil:
		return text
	default:
		return withoutValues(text, errors.Unwrap(err))
	}
}

// withoutQuotations cuts from the first quote to the last, since PostgreSQL does not escape those within a value.
func withoutQuotations(text string) string {
	first, last := strings.IndexByte(text, '"'), strings.LastIndexByte(text, '"')
	switch {
	case first < 0:
		return text
	case first == last:
		return text[:first] + "[…]"
	default:
		return text[:first] + "[…]" + text[last+1:]
	}
}

// Panic describes what recover returned, with the stack. Only the runtime's
// own messages are kept: any other may be a value.
func Panic(cause any) error {
	if fault, ok := cause.(runtime.Error); ok {
		return fmt.Errorf("panic: %w\n%s", fault, debug.Stack())
	}
	return fmt.Errorf("panic with a %T\n%s", cause, debug.Stack())
}
