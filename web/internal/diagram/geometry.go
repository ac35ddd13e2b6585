package diagram

import "github.com/backstitch-bpm/backstitch/process"

type (
	// Point is a place in a picture.
	Point = process.Point
	// Box is a rectangle, by its top left corner.
	Box = process.Box
)

func boxAround(c Point, w, h int) Box { return Box{X: c.X - w/2, Y: c.Y - h/2, Width: w, Height: h} }

func centre(b Box) Point { return Point{X: b.X + b.Width/2, Y: b.Y + b.Height/2} }

func right(b Box) int { return b.X + b.Width }

func bottom(b Box) int { return b.Y + b.Height }

func isEmpty(b Box) bool { return b.Width <= 0 || b.Height <= 0 }

// grown returns b with a margin on every side. A negative one shrinks it.
func grown(b Box, margin int) Box {
	return Box{X: b.X - margin, Y: b.Y - margin, Width: b.Width + 2*margin, Height: b.Height + 2*margin}
}

// span is the box that has two points as its corners.
func span(a, b Point) Box {
	return Box{X: min(a.X, b.X), Y: min(a.Y, b.Y), Width: abs(a.X - b.X), Height: abs(a.Y - b.Y)}
}

// shared returns the area that two boxes have in common.
func shared(a, b Box) int {
	return max(min(right(a), right(b))-max(a.X, b.X), 0) * max(min(bottom(a), bottom(b))-max(a.Y, b.Y), 0)
}

// gap returns how far apart two boxes are, along the axis on which that is further.
func gap(a, b Box) int { return max(a.X-right(b), b.X-right(a), a.Y-bottom(b), b.Y-bottom(a), 0) }

func abs(n int) int { return max(n, -n) }
