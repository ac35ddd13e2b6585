package diagram

import (
	"fmt"
	"math"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

type (
	// Point is a place in a picture.
	Point = process.Point
	// Box is a rectangle, by its top left corner.
	Box = process.Box
)

// Picture is a graph with a place for everything.
type Picture struct {
	Bounds Box
	Frames []process.Frame
	Shapes []Shape
	Lines  []Line
}

// Shape is a node in its place.
type Shape struct {
	Node
	Box   Box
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

func boxAround(c Point, w, h int) Box { return Box{X: c.X - w/2, Y: c.Y - h/2, Width: w, Height: h} }

func centre(b Box) Point { return Point{X: b.X + b.Width/2, Y: b.Y + b.Height/2} }

// Centre is the middle of the shape.
func (s Shape) Centre() Point { return centre(s.Box) }

// Diamond is the outline of a gateway.
func (s Shape) Diamond() string {
	b, c := s.Box, s.Centre()
	return fmt.Sprintf("M%d %dL%d %dL%d %dL%d %dz", b.X, c.Y, c.X, b.Y, b.X+b.Width, c.Y, c.X, b.Y+b.Height)
}

// Hatching is diagonal strokes across the shape.
func (s Shape) Hatching() string {
	const inset = 3
	x, y, w, h := s.Box.X+inset, s.Box.Y+inset, s.Box.Width-2*inset, s.Box.Height-2*inset
	step := max(8, (w+h)/100)
	var path strings.Builder
	for d := step; d < w+h; d += step {
		fmt.Fprintf(&path, "M%d %dL%d %d", x+max(d-h, 0), y+min(d, h), x+min(d, w), y+max(d-w, 0))
	}
	return path.String()
}

// Path is the course of the line.
func (l Line) Path() string {
	var path strings.Builder
	at := l.Points[0]
	fmt.Fprintf(&path, "M%d %d", at.X, at.Y)
	for _, to := range l.Points[1:] {
		bend := (at.X + to.X) / 2
		switch {
		case !l.Curved || at.Y == to.Y || at.X == to.X:
			fmt.Fprintf(&path, "L%d %d", to.X, to.Y)
		default:
			fmt.Fprintf(&path, "C%d %d %d %d %d %d", bend, at.Y, bend, to.Y, to.X, to.Y)
		}
		at = to
	}
	return path.String()
}

// Head is the transform that takes an arrowhead at the origin, pointing right, to the line's end.
func (l Line) Head() string {
	from, to := l.Points[len(l.Points)-2], l.Points[len(l.Points)-1]
	angle := math.Atan2(float64(to.Y-from.Y), float64(to.X-from.X)) * 180 / math.Pi
	return fmt.Sprintf("translate(%d %d) rotate(%.0f)", to.X, to.Y, angle)
}

// fit sets the bounds, with a margin that holds the tag of a mark.
func (p *Picture) fit() {
	const marginX, marginY = 6, 16
	var boxes []Box
	for _, f := range p.Frames {
		boxes = append(boxes, f.Box)
	}
	for _, s := range p.Shapes {
		if boxes = append(boxes, s.Box); len(s.Label.Lines) > 0 {
			boxes = append(boxes, s.Label.box())
		}
	}
	for _, l := range p.Lines {
		for _, at := range l.Points {
			boxes = append(boxes, boxAround(at, 0, 0))
		}
		if len(l.Caption.Lines) > 0 {
			boxes = append(boxes, l.Caption.box())
		}
	}
	if len(boxes) == 0 {
		return
	}
	left, top, right, bottom := math.MaxInt, math.MaxInt, math.MinInt, math.MinInt
	for _, b := range boxes {
		left, top, right, bottom = min(left, b.X), min(top, b.Y), max(right, b.X+b.Width), max(bottom, b.Y+b.Height)
	}
	p.Bounds = Box{X: left - marginX, Y: top - marginY, Width: right - left + 2*marginX, Height: bottom - top + 2*marginY}
}
