package process

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Assignment is what a rule sets in the cases that it is for. It stands without
// the rule's definition, so that such a case can store it and work it out again.
type Assignment struct {
	Where string            `json:"where,omitempty"`
	Set   map[string]string `json:"set"`
	// Types has each name in the expressions.
	Types map[string]versioning.Type `json:"types"`
}

// Assignment returns the part of a rule with a For that sets fields.
func (r *CompiledRule) Assignment() Assignment {
	a := Assignment{Where: r.For.Where, Set: r.Assigns(), Types: map[string]versioning.Type{}}
	for _, source := range a.sources() {
		for _, name := range r.expressions[source].Fields() {
			a.Types[name] = r.types[name]
		}
	}
	return a
}

// Compile returns a rule that does only what a says.
func (a Assignment) Compile(key string) (*CompiledRule, error) {
	r := &CompiledRule{
		Rule:        Rule{Key: key, For: &Others{Where: a.Where}, Do: []Action{{Set: a.Set}}},
		expressions: map[string]Expression{},
		names:       sortedKeys(a.Types),
		types:       a.Types,
	}
	typeOf := func(name string) (versioning.Type, bool) {
		t, known := a.Types[name]
		return t, known
	}
	for _, source := range a.sources() {
		x, err := expr.Compile(source, expr.Names{TypeOf: typeOf})
		if err != nil {
			return nil, fmt.Errorf("an expression of the rule %q %w", key, err)
		}
		r.expressions[source] = x
	}
	return r, nil
}

func (a Assignment) sources() []string {
	sources := slices.Collect(maps.Values(a.Set))
	if a.Where != "" {
		sources = append(sources, a.Where)
	}
	return sources
}
