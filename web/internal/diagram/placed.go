package diagram

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

func (g Graph) isPlaced() bool {
	return g.Placement != nil && len(g.Placement.Nodes) > 0 && !slices.ContainsFunc(g.Nodes, func(n Node) bool {
		box, placed := g.Placement.Nodes[n.Key]
		if n.Kind == Activity {
			return box.Width <= 0 || box.Height <= 0
		}
		return !placed && n.Key != process.Start && n.Key != process.End
	})
}

// asPlaced draws the graph where its author did.
func asPlaced(g Graph) Picture {
	p, boxes := Picture{Frames: g.Placement.Frames}, g.Placement.Nodes
	drawn := map[string]bool{}
	for _, n := range g.Nodes {
		if box := boxes[n.Key]; box.Width > 0 && box.Height > 0 {
			p.Shapes, drawn[n.Key] = append(p.Shapes, shapeIn(n, box)), true
		}
	}
	courses := map[int][]Point{}
	for _, line := range g.Placement.Flows {
		courses[line.Flow] = line.Waypoints
	}
	for i, f := range g.Flows {
		points := courses[i]
		if len(points) < 2 {
			if !drawn[f.From] || !drawn[f.To] {
				continue
			}
			points = elbow(boxes[f.From], boxes[f.To])
		}
		if points = slices.Compact(slices.Clone(points)); len(points) > 1 {
			p.Lines = append(p.Lines, Line{Flow: f, Points: points, Caption: captionAlong(points, f.Label)})
		}
	}
	return p
}

func shapeIn(n Node, box Box) Shape {
	s := Shape{Node: n, Box: box, Label: Text{At: centre(box)}}
	if n.Kind == Activity {
		s.Label.Lines = wrap(n.Title, box.Width-textPadding, max((box.Height-12)/lineHeight, 1))
	} else if n.Captioned {
		s.Label.Lines = wrap(n.Title, captionWidth, 3)
		away := (box.Height+s.Label.height())/2 + 3
		if n.Kind != Start && n.Kind != Event && n.Kind != End {
			away = -away
		}
		s.Label.At.Y += away
	}
	return s
}

// elbow joins two boxes whose flow the author did not draw. It goes underneath if it leads back.
func elbow(from, to Box) []Point {
	a, b := centre(from), centre(to)
	if right := from.X + from.Width; right < to.X {
		x := (right + to.X) / 2
		return []Point{{X: right, Y: a.Y}, {X: x, Y: a.Y}, {X: x, Y: b.Y}, {X: to.X, Y: b.Y}}
	}
	a.Y, b.Y = from.Y+from.Height, to.Y+to.Height
	a.X, b.X = a.X+from.Width/8, b.X-to.Width/8
	y := max(a.Y, b.Y) + rowGap
	return []Point{a, {X: a.X, Y: y}, {X: b.X, Y: y}, b}
}

// captionAlong puts a label beside the longest stretch of a line.
func captionAlong(points []Point, label string) Text {
	t, longest := Text{Lines: wrap(label, captionWidth, 2)}, -1
	for i, to := range points[1:] {
		from := points[i]
		dx, dy := abs(to.X-from.X), abs(to.Y-from.Y)
		if dx+dy/2 <= longest {
			continue
		}
		longest, t.At = dx+dy/2, Point{X: (from.X + to.X) / 2, Y: (from.Y + to.Y) / 2}
		if dx >= dy {
			t.At.Y -= t.height()/2 + 3
		} else {
			t.At.X += t.width()/2 + 5
		}
	}
	return t
}

func abs(n int) int { return max(n, -n) }
