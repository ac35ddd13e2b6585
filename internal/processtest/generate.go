package processtest

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Options narrow or widen what [Draw] makes.
type Options struct {
	// GuardsOnly leaves out splits that a person decides.
	GuardsOnly bool
	// Rules adds rules that set fields.
	Rules bool
	// NoFlows makes a definition that is ordered by its data.
	NoFlows bool
	// Irreversible adds activities whose effects cannot be undone.
	Irreversible bool
	// Compensates adds activities that undo the effects of others.
	Compensates bool
	// Races adds fields that any activity may read or write, whatever runs beside it.
	Races bool
	// Outside adds fields that are set by signals, a timer and other cases: see [Source].
	Outside bool
	// OneForm makes the first activity, [Form], write all the data. There are then no start values.
	OneForm bool
}

// Form is the first activity of a world with [Options.OneForm].
const Form = "form"

// Draw makes a random world, with loops, choices, parallel and crossing arms,
// jumps between branches, spheres, and fields that are written more than once.
func Draw(t *rapid.T, options Options) *World {
	g := &generator{t: t, Options: options, World: &World{
		Definition: process.Definition{Key: "random"},
		Start:      Doc{}, Shunned: map[string]bool{}, Arrivals: map[string][]Arrival{},
		activities: map[string]process.Activity{}, sums: map[string][]string{}, counts: map[string]func(Doc) Doc{},
	}}
	for i := range g.between(3, 8) {
		field := g.field(fmt.Sprint("f", i), "")
		g.Data = append(g.Data, field)
		if !g.OneForm && g.between(0, 2) > 0 {
			g.Start[field] = g.between(0, Range-1)
		}
	}
	for i := range g.between(0, 2) {
		a, b := g.one(g.Data), g.one(g.Data)
		g.sums[g.field(fmt.Sprint("sum", i), fmt.Sprintf("sum(%s, %s)", a, b))] = []string{a, b}
	}
	if g.NoFlows {
		g.flowless()
		return g.World
	}
	if g.Races {
		g.Raced = []string{g.field("raced0", ""), g.field("raced1", "")}
	}
	if g.Outside {
		g.addEndlessRules()
	}
	all := scope{readable: g.Data, writable: g.Data, depth: 3, runsOnce: true}
	g.root = g.chain(g.activity(all), g.block(all), g.block(all), g.activity(all))
	if g.OneForm {
		g.root = g.chain(g.add(process.Activity{Key: Form, Reads: []string{}, Writes: g.Data}), g.root)
	}
	g.flow(process.Start, g.root.entry)
	g.flow(g.root.exit, process.End)
	return g.World
}

type generator struct {
	*World
	Options
	t     *rapid.T
	names int
}

// scope is the stored fields that a block may use without conflicting with the arms beside it.
type scope struct {
	readable, writable []string
	depth              int
	// runsOnce says that the block is in no branch and no loop.
	runsOnce bool
}

// divide gives each of n parallel arms its own share of the writable fields.
func (g *generator) divide(s scope, n int) []scope {
	shared := slices.DeleteFunc(slices.Clone(s.readable), func(f string) bool { return slices.Contains(s.writable, f) })
	arms := make([]scope, n)
	for _, field := range s.writable {
		if i := g.between(0, n); i < n {
			arms[i].writable = append(arms[i].writable, field)
		} else {
			shared = append(shared, field)
		}
	}
	for i := range arms {
		arms[i].readable = slices.Concat(shared, arms[i].writable)
		arms[i].depth = s.depth
		arms[i].runsOnce = s.runsOnce
	}
	return arms
}

// after lets s read what the arms that have ended before it wrote.
func (s scope) after(arms ...scope) scope {
	for _, arm := range arms {
		s.readable = slices.Concat(s.readable, arm.writable)
	}
	return s
}

// namesIn returns the fields that a scope can read, sums included.
func (g *generator) namesIn(s scope) []string {
	names := slices.Clone(s.readable)
	for _, sum := range slices.Sorted(maps.Keys(g.sums)) {
		if slices.Contains(s.readable, g.sums[sum][0]) && slices.Contains(s.readable, g.sums[sum][1]) {
			names = append(names, sum)
		}
	}
	return names
}

func (g *generator) activity(s scope) block {
	a := g.drawActivity(s)
	if g.Rules && len(s.writable) > 0 && g.between(0, 2) == 0 {
		return g.addWithRule(a, s)
	}
	return g.add(a)
}

func (g *generator) drawActivity(s scope) process.Activity {
	a := process.Activity{Key: g.name("a"), Reads: g.some(g.namesIn(s)), Writes: g.some(s.writable)}
	a.Effect = g.effect()
	if g.between(0, 9) == 9 || (g.Irreversible && g.between(0, 3) == 1) {
		a.Spheres = []string{g.one([]string{"north", "south"})}
	}
	if g.Races && g.between(0, 2) == 1 {
		a.Reads = append(a.Reads, g.one(g.Raced))
	}
	if g.Races && g.between(0, 2) == 1 {
		a.Writes = append(a.Writes, g.one(g.Raced))
	}
	return a
}

func (g *generator) effect() (effect process.Effect) {
	if g.between(0, 1) == 1 {
		effect = process.Compensable
	}
	if g.Irreversible && g.between(0, 3) == 1 {
		effect = process.Irreversible
	}
	return effect
}

func (g *generator) add(a process.Activity) block {
	g.activities[a.Key] = a
	g.Definition.Activities = append(g.Definition.Activities, a)
	return block{a.Key, a.Key, func(r *cleanRun) { r.perform(a.Key) }}
}

func (g *generator) guard(s scope) guard {
	names := g.namesIn(s)
	if len(names) == 0 {
		names = []string{g.field(g.name("unset"), "")}
	}
	return guard{g.one(names), g.between(1, Range-1)}
}

func (g *generator) field(key, formula string) string {
	field := versioning.Field{Key: key, Type: versioning.Integer, Formula: formula}
	g.Definition.Fields = append(g.Definition.Fields, field)
	return key
}

func (g *generator) gateway(typ process.GatewayType) string {
	key := g.name("g")
	g.Definition.Gateways = append(g.Definition.Gateways, process.Gateway{Key: key, Type: typ})
	return key
}

func (g *generator) flow(from, to string) {
	g.Definition.Flows = append(g.Definition.Flows, process.Flow{From: from, To: to})
}

func (g *generator) flowIf(from, to string, when guard) {
	g.Definition.Flows = append(g.Definition.Flows, process.Flow{From: from, To: to, When: when.String()})
}

func (g *generator) flowElse(from, to string) {
	g.Definition.Flows = append(g.Definition.Flows, process.Flow{From: from, To: to, Default: true})
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) between(low, high int) int { return rapid.IntRange(low, high).Draw(g.t, "n") }

func (g *generator) one(of []string) string { return of[g.between(0, len(of)-1)] }

func (g *generator) some(of []string) []string {
	picked := []string{}
	for range min(len(of), g.between(0, 5)/2+g.between(0, 1)) {
		if field := g.one(of); !slices.Contains(picked, field) {
			picked = append(picked, field)
		}
	}
	return picked
}
