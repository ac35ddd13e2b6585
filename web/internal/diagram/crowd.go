package diagram

import "github.com/backstitch-bpm/backstitch/process/bpmn"

// What it costs a label to cover a pixel.
const (
	thin  = 1 // of a line
	solid = 4 // of a shape or another label
)

const (
	cellSize = 128
	// These keep the work in step with the size of a picture, however its parts are piled up or stretched.
	mostPerCell, mostCells = 64, 256
)

// crowd is what a label should keep clear of, by the cells of a grid.
type crowd map[Point][]obstacle

type obstacle struct {
	box    Box
	weight int
}

func (c crowd) add(b Box, weight int) {
	for _, cell := range cellsUnder(b) {
		if len(c[cell]) < mostPerCell {
			c[cell] = append(c[cell], obstacle{b, weight})
		}
	}
}

// addShape leaves the corners of a diamond or a circle free, since authors put labels there.
func (c crowd) addShape(n Node) {
	switch middle, w, h := centre(n.Box), n.Box.Width, n.Box.Height; {
	case n.Kind == bpmn.Annotation: // only its text counts
	case n.Kind.IsGateway() || n.Kind.IsEvent():
		c.add(boxAround(middle, w, h/4), solid)
		c.add(boxAround(middle, w/4, h), solid)
		c.add(boxAround(middle, w*3/5, h*3/5), solid)
	default:
		c.add(n.Box, solid)
	}
}

func (c crowd) addBorder(b Box) {
	corner := Point{X: b.X, Y: b.Y}
	c.addLine([]Point{corner, {X: right(b), Y: b.Y}, {X: right(b), Y: bottom(b)}, {X: b.X, Y: bottom(b)}, corner})
}

// addLine returns the box around the whole line.
func (c crowd) addLine(points []Point) Box {
	const pieces = 8 // of a slanting stretch
	least, most := points[0], points[0]
	for i, to := range points[1:] {
		from := points[i]
		least = Point{X: min(least.X, to.X), Y: min(least.Y, to.Y)}
		most = Point{X: max(most.X, to.X), Y: max(most.Y, to.Y)}
		if from.X == to.X || from.Y == to.Y {
			c.add(grown(span(from, to), 1), thin)
			continue
		}
		along := func(n int) Point {
			return Point{X: from.X + (to.X-from.X)*n/pieces, Y: from.Y + (to.Y-from.Y)*n/pieces}
		}
		for n := range pieces {
			c.add(grown(span(along(n), along(n+1)), 1), thin)
		}
	}
	return span(least, most)
}

// cost weighs what a box would cover. It ignores what weighs less than lightest.
func (c crowd) cost(b Box, lightest int) (sum int) {
	for _, cell := range cellsUnder(b) {
		for _, o := range c[cell] {
			if o.weight >= lightest {
				sum += o.weight * shared(b, o.box)
			}
		}
	}
	return sum
}

func cellsUnder(b Box) (cells []Point) {
	for x := b.X / cellSize; x <= right(b)/cellSize && len(cells) < mostCells; x++ {
		for y := b.Y / cellSize; y <= bottom(b)/cellSize && len(cells) < mostCells; y++ {
			cells = append(cells, Point{X: x, Y: y})
		}
	}
	return cells
}
