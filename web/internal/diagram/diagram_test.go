package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/seeded"
	"github.com/backstitch-bpm/backstitch/process"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func overlap(a, b Box) bool {
	return a.X < b.X+b.Width && b.X < a.X+a.Width && a.Y < b.Y+b.Height && b.Y < a.Y+a.Height
}

func span(a, b Point) Box {
	return Box{X: min(a.X, b.X), Y: min(a.Y, b.Y), Width: abs(a.X - b.X), Height: abs(a.Y - b.Y)}
}

// Any graph is fair: loops, flows to the same node, loose parts and long names.
func TestNothingIsDrawnOverAShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var g Graph
		names := rapid.SampledFrom([]string{"", "Pay", strings.Repeat("A long name ", 9), strings.Repeat("審", 40)})
		for i := range rapid.IntRange(1, 15).Draw(t, "nodes") {
			kind := rapid.SampledFrom([]Kind{Activity, Exclusive, Event}).Draw(t, "kind")
			g.Nodes = append(g.Nodes, Node{Key: fmt.Sprint(i), Title: names.Draw(t, "title"), Kind: kind, Captioned: true})
		}
		nodes := rapid.SampledFrom(g.Nodes)
		for range rapid.IntRange(0, 25).Draw(t, "flows") {
			g.Flows = append(g.Flows, Flow{From: nodes.Draw(t, "from").Key, To: nodes.Draw(t, "to").Key, Label: names.Draw(t, "label")})
		}

		p := Draw(g)
		if len(p.Shapes) != len(g.Nodes) || len(p.Lines) != len(g.Flows) {
			t.Fatalf("drew %d shapes and %d lines", len(p.Shapes), len(p.Lines))
		}
		for i, s := range p.Shapes {
			if slices.ContainsFunc(p.Shapes[:i], func(o Shape) bool { return overlap(s.Box, o.Box) }) {
				t.Fatalf("node %s overlaps another", s.Key)
			}
			for _, l := range p.Lines {
				for j, to := range l.Points[1:] {
					if overlap(span(l.Points[j], to), s.Box) {
						t.Fatalf("the flow from %s to %s crosses node %s", l.From, l.To, s.Key)
					}
				}
				if l.Label != "" && (len(l.Caption.Lines) == 0 || overlap(l.Caption.box(), s.Box)) {
					t.Fatalf("the label from %s to %s is missing or covers node %s", l.From, l.To, s.Key)
				}
			}
		}
	})
}

func TestALargeGraphWithLongFlowsStaysBounded(t *testing.T) {
	const size = 5000
	var g Graph
	for i := range size {
		g.Nodes = append(g.Nodes, Node{Key: fmt.Sprint(i), Title: "Check", Kind: Activity})
		g.Flows = append(g.Flows, Flow{From: fmt.Sprint(i), To: fmt.Sprint(i + 1)}, Flow{From: fmt.Sprint(i), To: "0", Label: "Again"})
	}
	points := 0
	for _, l := range Draw(g).Lines {
		points += len(l.Points)
	}
	if points > 3*waypointBudget {
		t.Errorf("the lines have %d points", points)
	}
}

func TestTheAuthorsPlacementIsUsedIfItIsWhole(t *testing.T) {
	box, course := Box{X: 300, Y: 200, Width: 100, Height: 80}, []Point{{X: 236, Y: 240}, {X: 300, Y: 240}}
	def := process.Definition{
		Activities: []process.Activity{{Key: "pay"}},
		Flows:      []process.Flow{{From: "start", To: "pay"}, {From: "pay", To: "pay", When: "due > 0"}, {From: "pay", To: "end"}},
		Diagram: &process.Diagram{
			Nodes: map[string]Box{"start": {X: 200, Y: 222, Width: 36, Height: 36}, "pay": box},
			Flows: []process.Line{{Flow: 0, Waypoints: course}, {Flow: 9}},
		},
	}
	p := Draw(Of(def, nil))
	if len(p.Shapes) != 2 || p.Shapes[1].Box != box || len(p.Lines) != 2 || !slices.Equal(p.Lines[0].Points, course) {
		t.Errorf("got %+v", p)
	}
	delete(def.Diagram.Nodes, "pay")
	if p := Draw(Of(def, nil)); len(p.Shapes) != 3 || len(p.Lines) != 3 {
		t.Errorf("with a box missing, got %+v", p)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"Book hotel":                    "Book hotel",
		"choose_destination":            "choose_|destination",
		"Send  the\nletter to the bank": "Send the|letter to th…",
		"0123456789012345":              "01234567890|12345",
	} {
		if got := strings.Join(wrap(text, 83, 2), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
