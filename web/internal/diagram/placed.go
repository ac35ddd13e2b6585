package diagram

import (
	"cmp"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// asPlaced draws the graph where its author did.
func asPlaced(g Graph) (p Picture) {
	drawn := map[string]*Node{}
	for i, n := range g.Nodes {
		switch {
		case isEmpty(n.Box):
			continue
		case n.Kind.IsArea():
			p.Areas = append(p.Areas, Shape{Node: n})
		default:
			p.Shapes = append(p.Shapes, Shape{Node: n})
		}
		drawn[n.Key] = &g.Nodes[i]
	}
	delete(drawn, "")
	slices.SortStableFunc(p.Areas, func(a, b Shape) int {
		return cmp.Compare(b.Box.Width*b.Box.Height, a.Box.Width*a.Box.Height)
	})
	slices.SortStableFunc(p.Shapes, func(a, b Shape) int { return cmp.Compare(a.depth(), b.depth()) })
	for _, f := range g.Flows {
		if points := course(f.Course, drawn[f.From], drawn[f.To]); len(points) > 1 {
			p.Lines = append(p.Lines, Line{Flow: f, Points: points})
		}
	}
	p.label()
	return p
}

// depth puts a boundary event over its host, and a note under whatever it overlaps.
func (n Node) depth() int {
	switch {
	case n.Kind == bpmn.Annotation:
		return -1
	case n.Host != "":
		return 1
	default:
		return 0
	}
}
