package processtest

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// flowless adds activities that each write a field of their own and read earlier
// ones. Running them in that order, and passing over those that cannot run, is a clean run.
func (g *generator) flowless() {
	var steps []func(*cleanRun)
	for i := range g.between(2, 10) {
		s := scope{readable: slices.Clone(g.Data)}
		a := process.Activity{Key: g.name("a"), Reads: g.some(g.namesIn(s))}
		a.Writes = []string{g.field(fmt.Sprint("out", i), "")}
		a.Effect = g.effect()
		if i > 0 && g.between(0, 3) == 0 {
			a.After = []string{g.Definition.Activities[g.between(0, i-1)].Key}
		}
		when := g.guard(s)
		if g.between(0, 2) == 0 {
			a.When = when.String()
		}
		run := g.add(a).run
		g.Data = append(g.Data, a.Writes...)
		steps = append(steps, func(r *cleanRun) {
			doc := r.Derive(r.stored)
			lacksInput := slices.ContainsFunc(a.Reads, func(field string) bool { _, set := doc[field]; return !set })
			if !lacksInput && (a.When == "" || r.holds(when)) {
				run(r)
			}
		})
	}
	slices.Reverse(g.Definition.Activities) // the order in the file must not matter
	g.root.run = func(r *cleanRun) {
		for _, step := range steps {
			step(r)
		}
	}
}
