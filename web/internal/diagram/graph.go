// Package diagram works out the picture of a process: where its shapes, lines
// and labels go. The pages turn a [Picture] into SVG.
//
// A [Graph] comes from a sheet of a BPMN file ([OfSheet]) or from a definition ([Of]).
// [Draw] keeps the places that its author gave it, and lays it out if there are none.
package diagram

import "github.com/backstitch-bpm/backstitch/process/bpmn"

// Graph is what there is to draw.
type Graph struct {
	// Name tells the graph from the others of its process. It may be empty.
	Name  string
	Nodes []Node
	Flows []Flow
	// Placed marks a graph whose nodes have their boxes. One with an empty box is then left out.
	Placed bool
}

// Node is an activity, a gateway, an event, or anything else that has a shape.
type Node struct {
	// Key tells the node from the others of its graph.
	Key string
	// Step is the key of the activity or gateway that the node stands for, if there is one.
	Step string
	// Hides are the activities in a collapsed subprocess.
	Hides []string
	// Host is the Key of the node that a boundary event is attached to.
	Host  string
	Title string
	bpmn.Symbol
	// Captioned has the title drawn. Every node has one, for the diagram in words.
	Captioned bool

	Box Box
	// LabelBox is where the author put the title, or nil.
	LabelBox *Box
}

// Flow is a line between two nodes. One that has neither its nodes nor a course is left out.
type Flow struct {
	From, To, Label string
	Kind            bpmn.EdgeKind
	// Dashed marks an order that is a matter of policy.
	Dashed bool

	// Course and LabelBox are where the author put the line and its label, or nil.
	Course   []Point
	LabelBox *Box
}

// Draw gives everything in the graph a place.
func Draw(g Graph) Picture {
	draw := layOut
	if g.Placed {
		draw = asPlaced
	}
	p := draw(g)
	p.fit()
	return p
}
