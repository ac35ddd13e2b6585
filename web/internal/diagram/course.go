package diagram

import (
	"math"
	"slices"
)

// course returns the points of a line as a modeller would show them. Tools write (0,0) for a
// point that they do not know, end a line at its shape's centre, or give it no points at all.
// Either node is nil if it is not drawn.
func course(given []Point, from, to *Node) []Point {
	isUnknown := func(at Point) bool { return at == Point{} && !from.touches(at) && !to.touches(at) }
	points := slices.Compact(slices.DeleteFunc(slices.Clone(given), isUnknown))
	if len(points) == 0 || len(given) < 2 {
		if from == nil || to == nil {
			return nil
		}
		return elbow(from.Box, to.Box)
	}
	points = endAt(to, points)
	slices.Reverse(points)
	points = endAt(from, points)
	slices.Reverse(points)
	return slices.Compact(points)
}

// touches reports whether a line that ends at a point looks joined to the node.
func (n *Node) touches(at Point) bool {
	const slack = 12
	return n != nil && gap(n.Box, span(at, at)) <= slack
}

// endAt makes a line end on a node's outline.
func endAt(n *Node, points []Point) []Point {
	if n == nil {
		return points
	}
	if last := points[len(points)-1]; !n.touches(last) {
		points = append(points, n.facing(last))
	}
	outside := len(points) - 1
	for outside >= 0 && n.covers(points[outside]) {
		outside--
	}
	if outside < 0 || outside == len(points)-1 {
		return points
	}
	return append(points[:outside+1], n.crossing(points[outside], points[outside+1]))
}

// facing returns a point in the node that a line from outside can reach, level or upright if it can.
func (n *Node) facing(from Point) Point {
	at := centre(n.Box)
	switch {
	case n.Kind.IsEvent() || n.Kind.IsGateway():
	case from.Y > n.Box.Y && from.Y < bottom(n.Box):
		at.Y = from.Y
	case from.X > n.Box.X && from.X < right(n.Box):
		at.X = from.X
	}
	return at
}

// covers reports whether a point is inside the node's outline.
func (n *Node) covers(at Point) bool {
	x := math.Abs(float64(2*(at.X-n.Box.X))/float64(n.Box.Width) - 1)
	y := math.Abs(float64(2*(at.Y-n.Box.Y))/float64(n.Box.Height) - 1)
	switch {
	case n.Kind.IsEvent():
		return math.Hypot(x, y) < 1
	case n.Kind.IsGateway():
		return x+y < 1
	default:
		return max(x, y) < 1
	}
}

// crossing returns where the way from a point outside the node to one inside meets its outline.
func (n *Node) crossing(outside, inside Point) Point {
	for abs(outside.X-inside.X) > 1 || abs(outside.Y-inside.Y) > 1 {
		middle := Point{X: (outside.X + inside.X) / 2, Y: (outside.Y + inside.Y) / 2}
		if n.covers(middle) {
			inside = middle
		} else {
			outside = middle
		}
	}
	return outside
}

// elbow joins two boxes whose flow the author did not draw. It goes underneath if it leads back.
func elbow(from, to Box) []Point {
	a, b := centre(from), centre(to)
	var points []Point
	switch {
	case right(from) < to.X:
		x := (right(from) + to.X) / 2
		points = []Point{{X: right(from), Y: a.Y}, {X: x, Y: a.Y}, {X: x, Y: b.Y}, {X: to.X, Y: b.Y}}
	case bottom(from) < to.Y:
		y := (bottom(from) + to.Y) / 2
		points = []Point{{X: a.X, Y: bottom(from)}, {X: a.X, Y: y}, {X: b.X, Y: y}, {X: b.X, Y: to.Y}}
	case bottom(to) < from.Y:
		y := (bottom(to) + from.Y) / 2
		points = []Point{{X: a.X, Y: from.Y}, {X: a.X, Y: y}, {X: b.X, Y: y}, {X: b.X, Y: bottom(to)}}
	default:
		leave, enter, y := a.X+from.Width/8, b.X-to.Width/8, max(bottom(from), bottom(to))+rowGap
		points = []Point{{X: leave, Y: bottom(from)}, {X: leave, Y: y}, {X: enter, Y: y}, {X: enter, Y: bottom(to)}}
	}
	return slices.Compact(points)
}
