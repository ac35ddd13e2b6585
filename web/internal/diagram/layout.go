package diagram

import (
	"math"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// Sizes, in pixels.
const (
	activityWidth, activityHeight = 94, 52
	wideActivity                  = 140
	gatewaySize, eventSize        = 28, 20
	textPadding                   = 14
	captionWidth                  = 110
	columnGap, rowGap             = 18, 22
	// lead is the straight run into an arrowhead, and the reach of a loop's turn.
	lead     = 7
	loopDrop = 64
)

// measure gives a node the room that its shape and title need.
func measure(n *Node) *vertex {
	v := &vertex{node: n}
	if n.Kind != bpmn.Activity {
		if n.Captioned {
			v.text = caption(n.Title, captionWidth/2+lead)
		}
		v.width, v.height = max(v.size(), v.text.width()-columnGap), v.size()+2*v.text.height()
		return v
	}
	v.width = activityWidth
	if len(wrap(n.Title, v.width-textPadding, 3)) > 2 || widestWord(n.Title) > v.width-textPadding {
		v.width = wideActivity
	}
	v.text.Lines = wrap(n.Title, v.width-textPadding, mostLines)
	v.height = max(activityHeight, v.text.height()+22)
	if n.Icon != "" || len(n.Markers) > 0 {
		v.height += iconSize + lead
	}
	return v
}

// size is the width and height of a gateway or an event.
func (v *vertex) size() int {
	if v.node.Kind.IsEvent() && v.node.Icon == "" {
		return eventSize
	}
	return gatewaySize
}

// column is where a layer begins and ends.
type column struct{ left, right int }

type columns []column

// layOut draws the graph from left to right, in layers.
func layOut(g Graph) (p Picture) {
	layers, routes := layered(g)
	arrange(layers)
	cols := columnsOf(layers)
	for _, layer := range layers {
		for _, v := range layer {
			if v.node != nil {
				p.Shapes = append(p.Shapes, cols.shape(v))
			}
		}
	}
	for _, r := range routes {
		p.Lines = append(p.Lines, cols.line(r))
	}
	return p
}

// columnsOf widens the gap before a layer with the climb of the flows that cross it.
func columnsOf(layers [][]*vertex) columns {
	cols, x := make(columns, len(layers)), 0
	for i, layer := range layers {
		width, gap := 0, lead
		for _, v := range layer {
			if width = max(width, v.width); v.node != nil {
				gap = max(gap, columnGap)
			}
			for _, u := range v.before {
				gap = max(gap, min(lead+int(math.Abs(v.y-u.y)*0.4), 160))
			}
			if v.beside != nil {
				gap = max(gap, 2*columnGap)
			}
		}
		cols[i] = column{x + gap, x + gap + width}
		x = cols[i].right
	}
	return cols
}

func (cols columns) centre(v *vertex) Point {
	return Point{X: (cols[v.layer].left + cols[v.layer].right) / 2, Y: int(math.Round(v.y))}
}

func (cols columns) shape(v *vertex) Shape {
	c := cols.centre(v)
	s := Shape{Node: *v.node}
	if s.Kind == bpmn.Activity {
		s.Box = boxAround(c, v.width, v.height)
		s.Label = v.text.at(c.X, c.Y+2)
	} else {
		s.Box = boxAround(c, v.size(), v.size())
		s.Label = v.text.at(c.X, c.Y-(v.size()+v.text.height())/2-3)
	}
	return s
}

// line runs level through each layer, and changes height only in the gaps, where there is no shape.
func (cols columns) line(r *route) Line {
	from, to := cols.shape(r.from).Box, cols.shape(r.to).Box
	start, end := Point{X: from.X + from.Width, Y: centre(from).Y}, Point{X: to.X, Y: centre(to).Y}
	out, in := Point{X: cols[r.from.layer].right, Y: start.Y}, Point{X: cols[r.to.layer].left - lead, Y: end.Y}
	var via []Point
	for _, v := range r.via {
		y := cols.centre(v).Y
		via = append(via, Point{X: cols[v.layer].left, Y: y}, Point{X: cols[v.layer].right, Y: y})
	}
	if r.loops && len(via) > 0 {
		slices.Reverse(via)
		out.X, in.X = out.X+lead, in.X-lead
		via[0].X, via[len(via)-1].X = out.X, in.X
	}
	l := Line{Flow: r.Flow, Curved: true, Points: slices.Compact(slices.Concat([]Point{start, out}, via, []Point{in, end}))}
	if r.Label != "" && len(r.via) > 0 {
		v := r.labelled()
		l.Caption = Text{At: cols.centre(v), Lines: v.text.Lines}
		l.Caption.At.Y -= v.text.height()/2 + 3
	}
	return l
}
