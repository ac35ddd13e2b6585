package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

func TestALineJoinsItsShapesWhateverTheToolWrote(t *testing.T) {
	from := node("a", "", bpmn.Activity, Box{X: 100, Y: 100, Width: 100, Height: 80})
	to := node("b", "", bpmn.End, Box{X: 300, Y: 120, Width: 40, Height: 40})
	leaves, arrives := Point{X: 200, Y: 140}, Point{X: 300, Y: 140}
	for name, given := range map[string][]Point{
		"as it should be":     {leaves, arrives},
		"an end at (0,0)":     {leaves, {}},
		"a start at (0,0)":    {{}, arrives},
		"both at (0,0)":       {{}, {}},
		"between the centres": {centre(from.Box), centre(to.Box)},
		"no points":           nil,
	} {
		got := course(given, &from, &to)
		strays := slices.ContainsFunc(got, func(at Point) bool { return at.Y != leaves.Y })
		if len(got) < 2 || got[0] != leaves || got[len(got)-1] != arrives || strays {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestALabelKeepsAllItsWords(t *testing.T) {
	const name = "Check the documents of the customer against the list of sanctioned persons"
	task := node("a", name, bpmn.Activity, Box{Width: 100, Height: 80})
	task.Icon = "user"
	gateway := node("b", name, bpmn.Exclusive, Box{X: 300, Width: 50, Height: 50})
	for _, placed := range []bool{true, false} {
		p := Draw(Graph{Nodes: []Node{task, gateway}, Flows: []Flow{{From: "a", To: "b", Label: name}}, Placed: placed})
		for _, label := range []Text{p.Shapes[0].Label, p.Shapes[1].Label, p.Lines[0].Caption} {
			if got := strings.Join(label.Lines, " "); got != name {
				t.Errorf("placed %t: got %q", placed, got)
			}
		}
		s := p.Shapes[0]
		if box := s.Label.box(); shared(box, s.Box) != box.Width*box.Height || s.Label.covers(grown(s.iconBox(), -1)) {
			t.Errorf("placed %t: the label at %v leaves its task or covers the icon", placed, box)
		}
	}
}

func TestALabelStaysWhereItsAuthorPutItUnlessItCoversAnother(t *testing.T) {
	spot := Box{X: 90, Y: 60, Width: 80, Height: 14}
	a := node("a", "Paid late", bpmn.Event, Box{X: 100, Y: 100, Width: 36, Height: 36})
	b := node("b", "Never paid", bpmn.Event, Box{X: 140, Y: 100, Width: 36, Height: 36})
	a.LabelBox, b.LabelBox = &spot, &spot
	p := Draw(Graph{Nodes: []Node{a, b}, Placed: true})
	if first, second := p.Shapes[0].Label, p.Shapes[1].Label; first.At != centre(spot) || overlap(first.box(), second.box()) {
		t.Errorf("the labels are at %v and %v", first.box(), second.box())
	}
}

func TestAnyPlacementIsDrawnWithinItsBounds(t *testing.T) {
	var kinds []bpmn.Kind
	for kind := range unnamed {
		kinds = append(kinds, kind)
	}
	slices.Sort(kinds)
	rapid.Check(t, func(t *rapid.T) {
		place, size := rapid.IntRange(-300, 300), rapid.IntRange(0, 120)
		names := rapid.SampledFrom([]string{"", " \n", "Pay", strings.Repeat("A long name ", 9)})
		box := func() Box {
			return Box{X: place.Draw(t, "x"), Y: place.Draw(t, "y"), Width: size.Draw(t, "w"), Height: size.Draw(t, "h")}
		}
		key := func() string { return fmt.Sprint(rapid.IntRange(0, 6).Draw(t, "key")) }
		g := Graph{Placed: true}
		for i := range 6 {
			n, label := node(fmt.Sprint(i), names.Draw(t, "name"), rapid.SampledFrom(kinds).Draw(t, "kind"), box()), box()
			n.LabelBox, n.Host, n.Icon = &label, key(), "timer"
			f := Flow{From: key(), To: key(), Label: names.Draw(t, "label"), Kind: bpmn.MessageFlow}
			for range rapid.IntRange(0, 3).Draw(t, "points") {
				f.Course = append(f.Course, centre(box()))
			}
			g.Nodes, g.Flows = append(g.Nodes, n), append(g.Flows, f)
		}
		p := Draw(g)
		for _, s := range slices.Concat(p.Areas, p.Shapes) {
			if shared(s.Box, p.Bounds) != s.Box.Width*s.Box.Height || strings.ContainsAny(fmt.Sprint(s.Strokes()), "%N") {
				t.Fatalf("%v in %v is drawn as %v", s.Box, p.Bounds, s.Strokes())
			}
		}
		for _, l := range p.Lines {
			if len(l.Strokes()) != 3 {
				t.Fatalf("a message flow is drawn as %v", l.Strokes())
			}
		}
	})
}
