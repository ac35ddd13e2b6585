package engine

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// Deviation is something that an engine did and that its definition does not allow for.
type Deviation struct {
	Execution int    `json:"execution,omitempty"`
	What      string `json:"what"`
}

// Type implements [casefile.Fact].
func (*Deviation) Type() string { return "deviation.noted" }

// Apply implements [casefile.Fact].
func (d *Deviation) Apply(c *casefile.Case, _ casefile.Event) error {
	f := Of(c)
	f.Deviations = append(f.Deviations, *d)
	return nil
}

// deviate notes a deviation of an execution or, if that is nil, of the case.
func (f *Follower) deviate(e *casefile.Execution, format string, args ...any) {
	d := &Deviation{What: fmt.Sprintf(format, args...)}
	if e != nil {
		d.Execution = e.Number
	}
	f.c.Emit(d, casefile.Payload{})
}

// deviateFrom notes the fields that an execution used and its activity does not declare, if there are any.
func (f *Follower) deviateFrom(e *casefile.Execution, verb string, used, declared []string) bool {
	schema := f.c.Process.Schema()
	beyond := schema.Columns(slices.DeleteFunc(slices.Clone(used), func(field string) bool { return schema.Covers(declared, field) }))
	if len(beyond) > 0 {
		f.deviate(e, "%s %s %q, which it does not declare.", e.Title(), verb, beyond)
	}
	return len(beyond) > 0
}
