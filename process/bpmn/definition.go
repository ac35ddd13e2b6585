package bpmn

import (
	"cmp"
	"fmt"

	"github.com/backstitch-bpm/backstitch/process"
)

// definition writes out the graph, with the line of the file that each part came from.
func (b *builder) definition(key string) process.Definition {
	def := process.Definition{
		Key:         key,
		Name:        cmp.Or(b.root.label(), b.pools[b.root].label()),
		Description: b.root.first("documentation").text(),
		Imported:    true,
		Fields:      b.fields.all(),
		Diagram:     b.diagram(),
	}
	lines := map[string]int{"": b.root.line}
	for _, n := range b.nodes {
		if n.activity != nil {
			lines[fmt.Sprintf("activities[%d]", len(def.Activities))] = n.el.line
			def.Activities = append(def.Activities, *n.activity)
		} else {
			lines[fmt.Sprintf("gateways[%d]", len(def.Gateways))] = n.el.line
			def.Gateways = append(def.Gateways, n.gateway)
		}
	}
	for i, f := range b.flows {
		lines[fmt.Sprintf("flows[%d]", i)] = cmp.Or(f.el, f.from.el).line
		f.ID = f.el.id()
		f.From = f.from.key
		f.To = f.to.key
		def.Flows = append(def.Flows, f.Flow)
	}
	return def.WithLines(lines)
}
