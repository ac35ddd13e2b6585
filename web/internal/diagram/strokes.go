package diagram

import (
	"fmt"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// Stroke is one SVG path of a shape or a line. The stylesheet gives each class its look.
type Stroke struct{ Class, Path, Transform string }

const (
	iconSize   = 16
	markerSize = 14
)

// Strokes returns all that makes the shape but its label, from the back to the front.
func (s Shape) Strokes() []Stroke {
	strokes := []Stroke{{Class: "outline", Path: s.outline()}}
	b, c := s.Box, s.Centre()
	side := float64(min(b.Width, b.Height))
	detail := func(path string) { strokes = append(strokes, Stroke{Class: "detail", Path: path}) }
	switch {
	case s.Kind.IsEvent():
		if s.Kind == bpmn.Event {
			strokes = append(strokes, Stroke{Class: "ring", Path: circle(c, side/2-3)})
		}
		strokes = append(strokes, icons[s.Icon].strokes(c, side/34, s.Throws)...)
	case s.Kind == bpmn.EventBased:
		detail(circle(c, side*0.29) + circle(c, side*0.23))
		strokes = append(strokes, pentagon.strokes(c, side/54, false)...)
	case s.Kind.IsGateway():
		strokes = append(strokes, Stroke{"sign", gatewaySigns[s.Kind], transform(c, side/50)})
	case s.Kind == bpmn.DataObject:
		fold := s.fold()
		detail(fmt.Sprintf("M%d %dv%dh%[3]d", right(b)-fold, b.Y, fold))
		strokes = append(strokes, icons[s.Icon].strokes(Point{X: b.X + 10, Y: b.Y + 9}, 0.9, s.Icon == "output")...)
	case s.Kind == bpmn.DataStore:
		for _, down := range []int{1, 2, 3} {
			detail(fmt.Sprintf("M%d %d%s", b.X, b.Y+s.rim()*(down+1)/2, s.rimArc(1)))
		}
	case s.Kind == bpmn.Message:
		detail(fmt.Sprintf("M%d %dL%d %dL%d %[2]d", b.X, b.Y, c.X, c.Y, right(b)))
	case s.Kind == bpmn.Pool && s.Upright:
		detail(fmt.Sprintf("M%d %dh%d", b.X, b.Y+s.Band, b.Width))
	case s.Kind == bpmn.Pool:
		detail(fmt.Sprintf("M%d %dv%d", b.X+s.Band, b.Y, b.Height))
	case s.Kind == bpmn.Activity:
		at := s.iconBox()
		strokes = append(strokes, icons[s.Icon].strokes(centre(at), float64(at.Width)/iconSize, s.Icon == "send")...)
	}
	if s.Border == bpmn.Double {
		detail(rounded(grown(b, -3), 6))
	}
	for i, name := range s.Markers {
		at := Point{X: c.X + (2*i+1-len(s.Markers))*(markerSize+2)/2, Y: bottom(b) - markerSize/2 - 2}
		strokes = append(strokes, Stroke{"detail", markers[name], transform(at, 1)})
	}
	return strokes
}

func (s Shape) outline() string {
	b, c := s.Box, s.Centre()
	switch {
	case s.Kind.IsEvent():
		return circle(c, float64(min(b.Width, b.Height))/2)
	case s.Kind.IsGateway():
		return fmt.Sprintf("M%d %dL%d %dL%d %dL%d %dz", b.X, c.Y, c.X, b.Y, right(b), c.Y, c.X, bottom(b))
	case s.Kind == bpmn.DataObject:
		return fmt.Sprintf("M%d %dH%dl%d %[4]dV%dH%[1]dz", b.X, b.Y, right(b)-s.fold(), s.fold(), bottom(b))
	case s.Kind == bpmn.DataStore:
		wall := b.Height - 2*s.rim()
		return fmt.Sprintf("M%d %dv%d%sv%d%sz", b.X, b.Y+s.rim(), wall, s.rimArc(1), -wall, s.rimArc(-1))
	case s.Kind == bpmn.Annotation:
		return fmt.Sprintf("M%d %dh-10v%dh10", b.X+10, b.Y, b.Height)
	case s.Kind == bpmn.Pool, s.Kind == bpmn.Lane, s.Kind == bpmn.Message:
		return fmt.Sprintf("M%d %dH%dV%dH%[1]dz", b.X, b.Y, right(b), bottom(b))
	default:
		return rounded(b, 9)
	}
}

// iconBox is the top left corner of an activity. A small one has a smaller icon.
func (n Node) iconBox() Box {
	size := min(iconSize, max(n.Box.Height/4, 10))
	return Box{X: n.Box.X + size/4 + 1, Y: n.Box.Y + size/4, Width: size, Height: size}
}

// fold is the size of a data object's turned corner.
func (s Shape) fold() int { return min(s.Box.Width, s.Box.Height) / 3 }

// rim is half the height of a data store's lid.
func (s Shape) rim() int { return s.Box.Height / 7 }

// rimArc is half of that lid: the front from left to right if way is 1, and the back the other way if it is -1.
func (s Shape) rimArc(way int) string {
	return fmt.Sprintf("a%g %d 0 0 0 %d 0", float64(s.Box.Width)/2, s.rim(), way*s.Box.Width)
}

// Hatching is diagonal strokes across the shape.
func (s Shape) Hatching() string {
	b := grown(s.Box, -3)
	x, y, w, h := b.X, b.Y, b.Width, b.Height
	step := max(8, (w+h)/100)
	var path strings.Builder
	for d := step; d < w+h; d += step {
		fmt.Fprintf(&path, "M%d %dL%d %d", x+max(d-h, 0), y+min(d, h), x+min(d, w), y+max(d-w, 0))
	}
	return path.String()
}

func (i icon) strokes(at Point, scale float64, filled bool) (strokes []Stroke) {
	body, detail := "icon", "icon"
	if filled {
		body, detail = "icon filled", "icon on-filled"
	}
	if i.body != "" {
		strokes = append(strokes, Stroke{body, i.body, transform(at, scale)})
	}
	if i.detail != "" {
		strokes = append(strokes, Stroke{detail, i.detail, transform(at, scale)})
	}
	return strokes
}

func transform(at Point, scale float64) string {
	return fmt.Sprintf("translate(%d %d) scale(%.2f)", at.X, at.Y, scale)
}

func circle(c Point, radius float64) string {
	r := max(radius, 0)
	half := func(way float64) string { return fmt.Sprintf("a%.1f %.1f 0 1 0 %.1f 0", r, r, way*2*r) }
	return fmt.Sprintf("M%.1f %d%s%sz", float64(c.X)-r, c.Y, half(1), half(-1))
}

func rounded(b Box, radius int) string {
	r := max(min(radius, b.Width/2, b.Height/2), 0)
	corner := func(dx, dy int) string { return fmt.Sprintf("a%d %[1]d 0 0 1 %d %d", r, dx*r, dy*r) }
	return fmt.Sprintf("M%d %dH%d%sV%d%sH%[1]d%[7]sV%d%sz",
		b.X+r, b.Y, right(b)-r, corner(1, 1), bottom(b)-r, corner(-1, 1), corner(-1, -1), b.Y+r, corner(1, -1))
}
