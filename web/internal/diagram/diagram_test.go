package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/seeded"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

func overlap(a, b Box) bool {
	return a.X < right(b) && b.X < right(a) && a.Y < bottom(b) && b.Y < bottom(a)
}

func node(key, title string, kind bpmn.Kind, box Box) Node {
	return Node{Key: key, Title: title, Symbol: bpmn.Symbol{Kind: kind}, Captioned: true, Box: box}
}

// Any graph is fair: loops, flows to the same node, loose parts and long names.
func TestNothingIsDrawnOverAShape(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var g Graph
		names := rapid.SampledFrom([]string{"", "Pay", strings.Repeat("A long name ", 9), strings.Repeat("審", 40)})
		for i := range rapid.IntRange(1, 15).Draw(t, "nodes") {
			kind := rapid.SampledFrom([]bpmn.Kind{bpmn.Activity, bpmn.Exclusive, bpmn.Event}).Draw(t, "kind")
			g.Nodes = append(g.Nodes, node(fmt.Sprint(i), names.Draw(t, "title"), kind, Box{}))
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
		g.Nodes = append(g.Nodes, node(fmt.Sprint(i), "Check", bpmn.Activity, Box{}))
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
	def.Imported = true
	def.Gateways = []process.Gateway{{Key: "start:first", Type: process.Exclusive}}
	if !Of(def, nil).Placed {
		t.Error("a gateway that the file only implies lost the placement")
	}
	def.Gateways = nil
	delete(def.Diagram.Nodes, "pay")
	if p := Draw(Of(def, nil)); len(p.Shapes) != 3 || len(p.Lines) != 3 {
		t.Errorf("with a box missing, got %+v", p)
	}
}

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"Book hotel":                    "Book hotel",
		"choose_destination":            "choose_|destination",
		"Send  the\nletter to the bank": "Send the|letter to the…",
		"0123456789012345":              "012345678901|2345",
	} {
		if got := strings.Join(wrap(text, 83, 2), "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAnEventIsDrawnAsOneAndAListenerNeedsNoPlace(t *testing.T) {
	def := process.Definition{
		Imported:   true,
		Activities: []process.Activity{{Key: "paid", Event: true}, {Key: "listener", Event: true}},
		Diagram:    &process.Diagram{Nodes: map[string]Box{"paid": {X: 200, Y: 222, Width: 36, Height: 36}}},
	}
	if p := Draw(Of(def, nil)); len(p.Shapes) != 1 || !p.Shapes[0].Kind.IsEvent() {
		t.Errorf("got %+v", p.Shapes)
	}
}
