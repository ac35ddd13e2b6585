package diagram

import "math"

// Picture is a graph with a place for everything.
type Picture struct {
	Bounds Box
	// Areas are pools, lanes, expanded subprocesses and groups. They go behind the rest, in order.
	Areas  []Shape
	Lines  []Line
	Shapes []Shape
}

// Shape is a node in its place.
type Shape struct {
	Node
	Label Text
}

// Line is a flow in its place.
type Line struct {
	Flow
	// Points has at least two.
	Points []Point
	// Curved eases from one height to the next, where the points would else be joined straight.
	Curved  bool
	Caption Text
}

// Centre is the middle of the shape.
func (s Shape) Centre() Point { return centre(s.Box) }

// fit sets the bounds, with a margin that holds the tag of a mark.
func (p *Picture) fit() {
	const marginX, marginY = 8, 16
	left, top, east, south := math.MaxInt, math.MaxInt, math.MinInt, math.MinInt
	include := func(b Box) {
		left, top = min(left, b.X), min(top, b.Y)
		east, south = max(east, right(b)), max(south, bottom(b))
	}
	includeText := func(t Text) {
		if len(t.Lines) > 0 {
			include(t.box())
		}
	}
	for _, shapes := range [][]Shape{p.Areas, p.Shapes} {
		for _, s := range shapes {
			include(s.Box)
			includeText(s.Label)
		}
	}
	for _, l := range p.Lines {
		for _, at := range l.Points {
			include(span(at, at))
		}
		includeText(l.Caption)
	}
	if left <= east {
		p.Bounds = span(Point{X: left - marginX, Y: top - marginY}, Point{X: east + marginX, Y: south + marginY})
	}
}
