// Package diagram works out the picture of a process: where its shapes, lines
// and labels go. The pages turn a [Picture] into SVG.
package diagram

import (
	"cmp"

	"github.com/backstitch-bpm/backstitch/process"
)

// Graph is what there is to draw.
type Graph struct {
	Nodes []Node
	Flows []Flow
	// Placement is where the author drew it, or nil. Its lines are numbered as Flows are.
	Placement *process.Diagram
}

// Node is an activity, a gateway or an event.
type Node struct {
	Key, Title string
	Kind       Kind
	// Captioned puts the title beside a gateway or an event. An activity always shows its own.
	Captioned bool
}

// Kind decides a node's shape.
type Kind string

// The kinds of node.
const (
	Activity  Kind = "activity"
	Exclusive Kind = "exclusive"
	Parallel  Kind = "parallel"
	Inclusive Kind = "inclusive"
	Start     Kind = "start"
	Event     Kind = "event"
	End       Kind = "end"
)

// Flow is an arrow between two nodes. One that names no node is left out.
type Flow struct {
	From, To, Label string
	// Dashed marks an order that is a matter of policy.
	Dashed bool
}

// Of returns the graph of a definition, with its flows labelled by name or else by guard.
// One with no flows is drawn from its constraints.
func Of(def process.Definition, constraints []process.Constraint) Graph {
	g := Graph{Placement: def.Diagram, Nodes: []Node{{Key: process.Start, Title: "Start", Kind: Start}}}
	if def.HasNoFlows() {
		g.Flows = constraintFlows(def.Activities, constraints)
	}
	exits := map[string]int{}
	for _, f := range def.Flows {
		g.Flows = append(g.Flows, Flow{From: f.From, To: f.To, Label: cmp.Or(f.Name, f.When, f.Condition)})
		exits[f.From]++
	}
	for _, a := range def.Activities {
		g.Nodes = append(g.Nodes, Node{Key: a.Key, Title: a.Title(), Kind: Activity})
	}
	for _, gw := range def.Gateways {
		decides := gw.Type != process.Parallel && exits[gw.Key] > 1
		g.Nodes = append(g.Nodes, Node{
			Key: gw.Key, Title: cmp.Or(gw.Name, gw.Key), Kind: kindOf(gw), Captioned: gw.Name != "" && (decides || gw.Event != ""),
		})
	}
	g.Nodes = append(g.Nodes, Node{Key: process.End, Title: "End", Kind: End})
	return g
}

func kindOf(gw process.Gateway) Kind {
	switch gw.Event {
	case "":
		return Kind(gw.Type)
	case process.StartEvent:
		return Start
	case process.EndEvent:
		return End
	default:
		return Event
	}
}

// Draw uses the author's placement if that has every activity and gateway, and lays the graph out otherwise.
func Draw(g Graph) Picture {
	draw := layOut
	if g.isPlaced() {
		draw = asPlaced
	}
	p := draw(g)
	p.fit()
	return p
}
