// Package dialect evaluates conditions that are written in an engine's language, by that
// language's own rules for null and coercion.
//
// It never guesses. [Compile] refuses a condition unless it understands all of it, and
// [Condition.Test] gives no answer where the engine would fail, or where engines could differ.
package dialect

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// The names of the dialects.
const (
	JUEL = "juel"
	FEEL = "feel"
)

const (
	maxSourceBytes = 4 << 10
	maxDepth       = 32
)

// Condition is a compiled condition. It never changes, so any number of goroutines may share it.
type Condition struct {
	root    term
	fields  []string
	matches []expr.Match
	flags   []string
}

// Compile reads source in a dialect. Its errors are like those of [expr.Compile].
func Compile(dialect, source string, typeOf func(field string) (versioning.Type, bool)) (*Condition, error) {
	if len(source) > maxSourceBytes {
		return nil, fmt.Errorf("is %w of 4 KB for an expression", versioning.ErrLimit)
	}
	p := &parser{typeOf: typeOf, condition: &Condition{}}
	var root term
	switch dialect {
	case JUEL:
		root = p.readJUEL(source)
	case FEEL:
		root = p.readFEEL(source)
	default:
		return nil, fmt.Errorf("is in the unknown dialect %.40q", dialect)
	}
	if p.next.kind != end {
		p.failAtNext()
	}
	if p.err != nil {
		return nil, p.err
	}
	if root.isNoBoolean {
		return nil, errors.New("never gives true or false")
	}
	p.noteFlag(root)
	c := p.condition
	c.root = root
	slices.Sort(c.fields)
	c.fields = slices.Compact(c.fields)
	return c, nil
}

// Fields lists the fields that c names, in order. The caller must not change the list.
func (c *Condition) Fields() []string { return c.fields }

// Matches lists the texts that c tests fields for being, or for not being.
func (c *Condition) Matches() []expr.Match { return c.matches }

// Flags lists the fields that c takes for true or false.
func (c *Condition) Flags() []string { return c.flags }

// Test reports whether c is true of doc, in which a field with no value is a variable that holds null.
// An error says why there is no answer, in a clause such as "it divides by zero".
func (c *Condition) Test(doc versioning.Values) (bool, error) {
	v, err := c.root.eval(doc)
	if err != nil {
		return false, err
	}
	holds, isBoolean := v.(bool)
	if !isBoolean { // engines coerce an operand, but never the result
		return false, fmt.Errorf("it gives %s, not true or false", kindOf(v))
	}
	return holds, nil
}
