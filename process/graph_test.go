package process

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Run(m, 100) }

// outline describes a node as "meet [region] flows", with ! on a fallback and ^ on a flow that returns.
func (n *Node) outline() string {
	var region, flows []string
	for _, m := range n.Region {
		region = append(region, m.Key)
	}
	for _, e := range n.Out {
		flows = append(flows, e.To.Key+map[bool]string{true: "!"}[e.Fallback]+map[bool]string{true: "^"}[e.Returns])
	}
	return fmt.Sprint(n.Meet.Key, " ", region, " ", strings.Join(flows, " "))
}

func TestShapeOfADecision(t *testing.T) {
	for _, test := range []struct{ name, flows, at, want string }{
		{"choice", "start>g g>a?x>1 g>b a>c b>c", "g", "c [a b] a b!"},
		{"asks", "start>g g>a g>b! a>c b>c", "g", "c [a b] a b"},
		{"repeat until", "start>a a>b b>g g>a?x<3 g>c", "g", "c [a b] a^ c!"},
		{"inside a loop", "start>g g>a?x>1 g>b a>b b>g?x<3 b>c!", "g", "b [a] a b!"},
		{"two ends", "start>g g>a?x>1 g>b", "g", "end [a b] a b!"},
		{"no way out", "start>g g>a?x>1 g>b a>g b>g", "g", "end [a b] a^ b!^"},
		{"implicit split", "start>a a>b?x>1 a>c! b>c", "a:split", "c [b] b c!"},
		{"before it", "start>a a>b?x>1 a>c! b>c", "a", "a:split [] a:split"},
	} {
		p := sketch{"", sketchX, sketchABC, "{key: g, type: exclusive}", test.flows}.process(t)
		if got := p.byKey[test.at].outline(); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestUpstreamStopsAtTheJoinAndWhereItsArmsPart(t *testing.T) {
	p := sketch{"", sketchX, sketchABC, "{key: j, type: inclusive}", "start>a start>b a>j b>j j>c c>a?x<3 c>end!"}.process(t)
	for i, want := range []string{"[a c c:split]", "[b]"} {
		var got []string
		for _, n := range p.nodes {
			if p.byKey["j"].In[i].upstream.has(n) {
				got = append(got, n.Key)
			}
		}
		if fmt.Sprint(got) != want {
			t.Errorf("flow %d: got %v, want %s", i, got, want)
		}
	}
}

func TestMeetIsTheNearestNodeOnEveryWayOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys := strings.Fields("a b c d e f g h")
		def := Definition{Key: "k", Flows: []Flow{{From: Start, To: "a"}}}
		for _, key := range keys {
			def.Activities = append(def.Activities, Activity{Key: key})
			for _, to := range rapid.SliceOfN(rapid.SampledFrom(keys), 0, 3).Draw(t, key) {
				def.Flows = append(def.Flows, Flow{From: key, To: to})
			}
		}
		p, err := Compile(def)
		if err != nil {
			t.Fatal(err)
		}
		end := p.byKey[End]
		escapes := func(from, without *Node) bool {
			_, reached := p.reach(downstream, func(n *Node) bool { return n == without }, from)
			return reached.has(end)
		}
		for _, n := range p.declared() {
			nearer := func(m *Node) bool { return m != n && !escapes(n, m) && escapes(n.Meet, m) }
			if !escapes(n, nil) && n.Meet == end {
				continue
			}
			if n.Meet == n || escapes(n, n.Meet) || slices.ContainsFunc(p.nodes, nearer) {
				t.Fatalf("%s meets at %s", n.Key, n.Meet.Key)
			}
		}
	})
}

func TestConflicts(t *testing.T) {
	const (
		fields     = sketchX + ", {key: twice, type: integer, formula: 2 * x}"
		activities = "{key: w, writes: [x]}, {key: r, reads: [twice]}, {key: a}, {key: b}"
		gateways   = "{key: f, type: parallel}, {key: j, type: parallel}, {key: k, type: parallel}, {key: g, type: exclusive}"
	)
	for _, test := range []struct{ name, flows, want string }{
		{"two arms", "start>f f>w f>r w>j r>j", "x w r f"},
		{"flows out of an activity", "start>a a>w a>r", "x w r a"},
		{"a guard", "start>f f>w f>g g>a?x>1 g>b", "x w g f"},
		{"one arm", "start>f f>w f>a w>r r>j a>j", ""},
		{"after the join", "start>f f>w f>a w>j a>j j>r", ""},
		{"after an early join", "start>f f>w f>a f>b w>j a>j j>r r>k b>k", ""},
		{"beside an early join", "start>f f>w f>a f>b b>j a>j j>r r>k w>k", "x w r f"},
		{"the next round", "start>r r>f f>w f>a w>j a>j j>g g>r g>end", ""},
		{"a choice", "start>g g>w g>r", ""},
		{"a default", "start>a a>w?true a>b?true a>r!", ""},
	} {
		p, got := sketch{"", fields, activities, gateways, test.flows}.process(t), ""
		for _, c := range p.conflicts(p.declaredAccess) {
			got += strings.Join([]string{c.field, c.writer.Key, c.other.Key, c.fork.Key}, " ")
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}
