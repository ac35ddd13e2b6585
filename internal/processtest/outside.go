package processtest

import (
	"fmt"
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// SourceKind says what makes a write from outside any activity.
type SourceKind string

// The kinds of source.
const (
	// Signal is a rule on the signal with the source's key. It adds the signal's n.
	Signal SourceKind = "signal"
	// Timer is a rule that fires an hour after the station has started. It adds 1. A world has at most one.
	Timer SourceKind = "timer"
	// OtherCase is a rule by which another case passes on that signal.
	OtherCase SourceKind = "other case"
	// Caller has no rule. The test writes the value itself, so the server cannot work it out again.
	Caller SourceKind = "caller"
	// Given is a caller that reads nothing, as an engine's fields.changed.
	Given SourceKind = "given"
)

// EndlessSignal sets off rules that trigger each other for ever, in a world with [Options.Outside].
const EndlessSignal = "spin"

// Source sets the field To to a number plus the field From, if it has one.
//
// It may do so at any time, but a clean run can say what comes of that only if the write has
// a place in the process. So each source has a station: an activity that does nothing, and
// that every run comes to once. A write that arrives while the station runs belongs right after it.
type Source struct {
	Kind         SourceKind
	Key, Station string
	From, To     string

	when *guard // nil if it always writes
}

// Arrival is one write of a source.
type Arrival struct {
	Source
	// N is what it adds, and Step the ID of the write in the trace.
	N, Step int
}

// Writes returns what an arrival sets in a document with its sums. That is nothing if its condition does not hold.
func (a Arrival) Writes(doc Doc) Doc {
	if a.when != nil && !a.when.holdsIn(doc) {
		return Doc{}
	}
	return Doc{a.To: (doc[a.From] + a.N) % Range}
}

func (g *generator) station(s scope) block {
	key := g.name("station")
	wait := g.add(process.Activity{Key: key, Reads: []string{}, Writes: []string{}})
	for range g.between(1, 2) {
		g.addSource(key, s)
	}
	return block{key, key, func(r *cleanRun) {
		wait.run(r)
		for _, arrival := range r.Arrivals[key] {
			maps.Copy(r.stored, arrival.Writes(r.Derive(r.stored)))
		}
	}}
}

func (g *generator) addSource(station string, s scope) {
	kinds := []SourceKind{Signal, OtherCase, Caller, Given}
	if !slices.ContainsFunc(g.Sources, func(other Source) bool { return other.Kind == Timer }) {
		kinds = append(kinds, Timer)
	}
	source := Source{
		Kind: kinds[g.between(0, len(kinds)-1)], Key: g.name("source"), Station: station,
		From: g.one(s.readable), To: g.one(s.writable),
	}
	if source.Kind == Given {
		source.From = ""
	}
	hasRule := source.Kind != Caller && source.Kind != Given
	if hasRule && g.between(0, 2) == 1 {
		source.when = new(g.guard(s))
	}
	g.Sources = append(g.Sources, source)
	if hasRule {
		g.Definition.Rules = append(g.Definition.Rules, source.rule(g.Definition.Key))
	}
}

func (s Source) rule(definition string) process.Rule {
	rule := process.Rule{Key: s.Key, Trigger: process.Trigger{Signal: s.Key}}
	if s.when != nil {
		rule.When = s.when.String()
	}
	from, n := s.From, "signal.n"
	switch s.Kind {
	case Timer:
		rule.Trigger = process.Trigger{After: "1h", Since: &process.Trigger{Started: s.Station}}
		n = "1"
	case OtherCase:
		rule.For = &process.Others{Definition: definition, Where: "true"}
		if s.when != nil {
			rule.For.Where = "other." + rule.When
		}
		rule.When = ""
		from = "other." + from
	default:
	}
	sum := fmt.Sprintf("sum(%s, %s)", from, n)
	value := fmt.Sprintf("%s < %d ? %[1]s : %[1]s - %[2]d", sum, Range)
	rule.Do = []process.Action{{Set: map[string]string{s.To: value}}}
	return rule
}

func (g *generator) addEndlessRules() {
	field := g.field("spins", "")
	count := []process.Action{{Set: map[string]string{field: fmt.Sprintf("sum(%s, 1)", field)}}}
	g.Definition.Rules = append(g.Definition.Rules,
		process.Rule{Key: "spin", Trigger: process.Trigger{Signal: EndlessSignal}, Do: count},
		process.Rule{Key: "spin_again", Trigger: process.Trigger{Modified: field}, Do: count})
}
