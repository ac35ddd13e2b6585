package diagram

import (
	"fmt"
	"math"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// tips are what a kind of line has at its two ends. Each is drawn for a line that arrives at the origin from the left.
type tips struct{ start, end Stroke }

var (
	solidHead = Stroke{Class: "head", Path: "M0 0l-8-4v8z"}
	openHead  = Stroke{Class: "tip", Path: "M-8-4.5L0 0l-8 4.5"}
)

var tipsOf = map[bpmn.EdgeKind]tips{
	bpmn.SequenceFlow:        {end: solidHead},
	bpmn.DefaultFlow:         {Stroke{Class: "tip", Path: "M-13-5l6 10"}, solidHead},
	bpmn.ConditionalFlow:     {Stroke{Class: "tip hollow", Path: "M0 0l-7-4-7 4 7 4z"}, solidHead},
	bpmn.DirectedAssociation: {end: openHead},
	bpmn.MutualAssociation:   {openHead, openHead},
	bpmn.MessageFlow: {
		Stroke{Class: "tip hollow", Path: "M0 0a3.5 3.5 0 1 0-7 0a3.5 3.5 0 1 0 7 0"},
		Stroke{Class: "tip hollow", Path: "M0 0l-9-4.5v9z"},
	},
}

// Strokes returns the line's course, and what it has at its ends.
func (l Line) Strokes() []Stroke {
	strokes := []Stroke{{Class: "course", Path: l.path()}}
	add := func(tip Stroke, from, to Point) {
		if tip.Path != "" {
			angle := math.Atan2(float64(to.Y-from.Y), float64(to.X-from.X)) * 180 / math.Pi
			tip.Transform = fmt.Sprintf("translate(%d %d) rotate(%.0f)", to.X, to.Y, angle)
			strokes = append(strokes, tip)
		}
	}
	last := len(l.Points) - 1
	add(tipsOf[l.Kind].start, l.Points[1], l.Points[0])
	add(tipsOf[l.Kind].end, l.Points[last-1], l.Points[last])
	return strokes
}

func (l Line) path() string {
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
