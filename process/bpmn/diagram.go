package bpmn

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
)

// plane is one drawing in a file. Its shapes and edges are by the id of what they show.
type plane struct {
	el    *element // its BPMNPlane
	boxes map[string]process.Box
	lines map[string][]process.Point
}

const planeGap = 80

func readPlanes(root *element) (planes []*plane) {
	for _, diagram := range root.all("BPMNDiagram") {
		p := &plane{
			el:    cmp.Or(diagram.first("BPMNPlane"), diagram),
			boxes: map[string]process.Box{}, lines: map[string][]process.Point{},
		}
		diagram.walk(func(e *element) bool {
			ref := e.attr("bpmnElement")
			for _, id := range []string{ref, ref[strings.IndexAny(ref, ":#")+1:]} {
				if box := boxOf(e); e.name == "BPMNShape" && box != nil && id != "" {
					p.boxes[id] = *box
				} else if e.name == "BPMNEdge" && id != "" {
					p.lines[id] = waypoints(e)
				}
			}
			return true
		})
		planes = append(planes, p)
	}
	return planes
}

func waypoints(edge *element) (points []process.Point) {
	for _, point := range edge.all("waypoint") {
		points = append(points, process.Point{X: pixels(point, "x"), Y: pixels(point, "y")})
	}
	return points
}

func pixels(e *element, attr string) int {
	const farthest = 1e6
	value, err := strconv.ParseFloat(strings.Replace(e.attr(attr), ",", ".", 1), 64)
	if err != nil || math.IsNaN(value) {
		return 0
	}
	return int(math.Round(min(max(value, -farthest), farthest)))
}

// diagram joins the drawings of the process. A subprocess that is drawn on a
// plane of its own goes below the rest.
func (b *builder) diagram() *process.Diagram {
	d := &process.Diagram{Nodes: map[string]process.Box{}}
	nodes := append([]*node{b.start, b.end}, b.nodes...)
	whole := map[*element]process.Box{}
	for _, p := range b.planes {
		shown := slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
			_, drawn := p.boxes[n.el.id()]
			_, placed := whole[n.el]
			return !drawn || placed || n.el == b.root
		})
		if len(shown) == 0 {
			continue
		}
		shift := shiftBelow(d, p, shown)
		for _, n := range shown {
			box := p.boxes[n.el.id()]
			box.Y += shift
			whole[n.el] = box
			if !n.helper {
				d.Nodes[n.key] = box
			}
		}
		b.drawFrames(d, p, shift)
		b.drawLines(d, p, shift)
	}
	if len(whole) == 0 {
		return nil
	}
	for _, n := range b.nodes {
		if box, drawn := whole[n.el]; drawn && n.helper {
			d.Nodes[n.key] = anchor(n, box)
		}
	}
	slices.SortStableFunc(d.Flows, func(a, b process.Line) int { return a.Flow - b.Flow })
	d.Flows = slices.CompactFunc(d.Flows, func(a, b process.Line) bool { return a.Flow == b.Flow })
	return d
}

// shiftBelow returns how far down the nodes of p must move to clear what is drawn.
func shiftBelow(d *process.Diagram, p *plane, nodes []*node) int {
	if len(d.Nodes)+len(d.Frames) == 0 {
		return 0
	}
	top, bottom := math.MaxInt32, math.MinInt32
	for _, n := range nodes {
		top = min(top, p.boxes[n.el.id()].Y)
	}
	for _, box := range d.Nodes {
		bottom = max(bottom, box.Y+box.Height)
	}
	for _, frame := range d.Frames {
		bottom = max(bottom, frame.Box.Y+frame.Box.Height)
	}
	return bottom + planeGap - top
}

// anchor puts a helper on the edge of what it belongs to: the left if it comes before that, else the right.
func anchor(n *node, box process.Box) process.Box {
	at := process.Box{X: box.X + box.Width, Y: box.Y + box.Height/2}
	hasRole := func(role string) bool { return strings.Contains(n.key, role) }
	if n.key == n.el.id() || slices.ContainsFunc([]string{":first", ":fork", ":merge", ":each", ":wait"}, hasRole) {
		at.X = box.X
	}
	return at
}

func (b *builder) drawFrames(d *process.Diagram, p *plane, shift int) {
	frame := func(kind string, el *element) {
		if box, drawn := p.boxes[el.id()]; drawn {
			box.Y += shift
			d.Frames = append(d.Frames, process.Frame{Kind: kind, Name: el.label(), Box: box})
		}
	}
	frame("pool", b.pools[b.root])
	b.root.walk(func(e *element) bool {
		if e.is("lane") {
			frame("lane", e)
		}
		return e.standard
	})
	for _, s := range b.scopes[1:] {
		frame("subprocess", s.owner.el)
	}
}

func (b *builder) drawLines(d *process.Diagram, p *plane, shift int) {
	for i, f := range b.flows {
		if points := slices.Clone(p.lines[f.el.id()]); len(points) > 1 {
			for j := range points {
				points[j].Y += shift
			}
			d.Flows = append(d.Flows, process.Line{Flow: i, Waypoints: points})
		}
	}
}
