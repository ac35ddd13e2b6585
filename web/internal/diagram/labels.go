package diagram

import (
	"math"
	"slices"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

const (
	// labelWidth is where modellers wrap a label that has no box.
	labelWidth = 92
	labelGap   = 4
	// strayLabel is how far from its shape or line a label's box is taken for a mistake of the tool that wrote it.
	strayLabel = 120
)

// outerLabel is a label that goes beside its shape or line.
type outerLabel struct {
	text *Text
	// authored is the label as its author placed it, or nil. Otherwise it goes to one of the spots.
	authored *Text
	spots    []Text
}

// label gives a placed picture its texts. One that goes outside its shape stays where the author
// put it, unless it would cover something there. It then takes the clearest spot nearby.
func (p *Picture) label() {
	taken := crowd{}
	boundaries := map[string][]Box{}
	for _, s := range p.Shapes {
		taken.addShape(s.Node)
		if s.Host != "" {
			boundaries[s.Host] = append(boundaries[s.Host], s.Box)
		}
	}
	for i, a := range p.Areas {
		if a.Captioned {
			p.Areas[i].Label = areaLabel(a.Node, taken)
			taken.add(p.Areas[i].Label.box(), solid)
		}
	}
	for _, a := range p.Areas {
		taken.addBorder(a.Box)
	}
	var outer []outerLabel
	for i := range p.Shapes {
		switch s := &p.Shapes[i]; {
		case !s.Captioned:
		case s.Kind == bpmn.Activity:
			s.Label = activityLabel(s.Node, boundaries[s.Key])
		case s.Kind == bpmn.Annotation:
			s.Label = noteLabel(s.Node)
			taken.add(s.Label.box(), solid)
		default:
			outer = append(outer, outerLabel{&s.Label, authored(s.Title, s.LabelBox, s.Box), spotsAround(s.Node)})
		}
	}
	for i := range p.Lines {
		l := &p.Lines[i]
		reach := taken.addLine(l.Points)
		if OneLine(l.Label) != "" {
			outer = append(outer, outerLabel{&l.Caption, authored(l.Label, l.LabelBox, reach), spotsAlong(*l)})
		}
	}
	var homeless []outerLabel
	for _, label := range outer {
		if label.authored != nil && taken.cost(grown(label.authored.box(), -2), solid) == 0 {
			label.settle(*label.authored, taken)
		} else {
			homeless = append(homeless, label)
		}
	}
	for _, label := range homeless {
		label.settle(clearest(slices.Concat(nudged(label.authored), label.spots), taken), taken)
	}
}

func (l outerLabel) settle(t Text, taken crowd) {
	*l.text = t
	taken.add(t.box(), solid)
}

// clearest returns the first of the spots that cover the least.
func clearest(spots []Text, taken crowd) (best Text) {
	least := math.MaxInt
	for _, spot := range spots {
		cost := taken.cost(spot.box(), thin)
		if cost < least {
			best, least = spot, cost
		}
		if cost == 0 {
			break
		}
	}
	return best
}

// authored sets a label in the box that the author gave it. It returns nil if there is none near its owner.
func authored(label string, box *Box, owner Box) *Text {
	if box == nil || (box.X == 0 && box.Y == 0) || gap(*box, owner) > strayLabel {
		return nil
	}
	if isEmpty(*box) {
		t := caption(label, labelWidth)
		t.At = Point{X: centre(*box).X, Y: box.Y + t.height()/2}
		return &t
	}
	// The author's type may be smaller than ours, so the lines may be longer if that keeps their number.
	t := caption(label, box.Width+box.Width/8)
	if t.height() > box.Height+textSize/2 {
		t = caption(label, max(box.Width+box.Width/3, labelWidth))
	}
	t.At = Point{X: centre(*box).X, Y: box.Y + min(max(box.Height, t.height()), t.height()+textSize)/2}
	return &t
}

// nudged returns a label at small distances from its place, the nearest first.
func nudged(t *Text) (spots []Text) {
	if t == nil {
		return nil
	}
	for _, by := range []int{4, 8, 14, 22} {
		for _, way := range []Point{{Y: -1}, {Y: 1}, {X: -1}, {X: 1}} {
			spots = append(spots, t.at(t.At.X+by*way.X, t.At.Y+by*way.Y))
		}
	}
	return spots
}

func (t Text) at(x, y int) Text {
	t.At = Point{X: x, Y: y}
	return t
}

// spotsAround lists where a shape's label may go, the usual place first.
func spotsAround(n Node) (spots []Text) {
	c := centre(n.Box)
	for _, width := range []int{labelWidth, labelWidth / 2} {
		t := caption(n.Title, width)
		dx, dy := (n.Box.Width+t.width())/2+labelGap, (n.Box.Height+t.height())/2+labelGap
		aside := t.width()/2 + 2*labelGap
		for _, by := range []Point{
			{Y: dy}, {Y: -dy}, {X: aside, Y: dy}, {X: -aside, Y: dy}, {X: aside, Y: -dy}, {X: -aside, Y: -dy},
			{X: dx}, {X: -dx},
		} {
			spots = append(spots, t.at(c.X+by.X, c.Y+by.Y))
		}
	}
	return spots
}

// spotsAlong lists where a line's label may go: beside its stretches, the longest first.
func spotsAlong(l Line) (spots []Text) {
	const stretchesTried = 4
	var stretches [][2]Point
	for i, to := range l.Points[1:] {
		stretches = append(stretches, [2]Point{l.Points[i], to})
	}
	room := func(s [2]Point) int { return abs(s[0].X-s[1].X) + abs(s[0].Y-s[1].Y)/2 }
	slices.SortStableFunc(stretches, func(a, b [2]Point) int { return room(b) - room(a) })
	for _, width := range []int{labelWidth, labelWidth / 2} {
		t := caption(l.Label, width)
		for _, s := range stretches[:min(len(stretches), stretchesTried)] {
			dx, dy := s[1].X-s[0].X, s[1].Y-s[0].Y
			away := Point{Y: -t.height()/2 - labelGap}
			if abs(dy) > abs(dx) {
				away = Point{X: t.width()/2 + labelGap + 1}
			}
			for _, quarters := range []int{2, 1, 3} {
				x, y := s[0].X+dx*quarters/4, s[0].Y+dy*quarters/4
				spots = append(spots, t.at(x+away.X, y+away.Y), t.at(x-away.X, y-away.Y))
			}
		}
	}
	return spots
}
