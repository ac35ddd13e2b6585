package process

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// sketch is a definition in which each part is one line of YAML.
type sketch struct {
	header     string // line 1
	fields     string // line 2
	activities string // line 3
	gateways   string // line 4
	flows      string // line 5 and one more for each flow: "a>b", "a>b?guard" or "a>b!" for a default
}

func (s sketch) compile(t testing.TB) (*Process, error) {
	t.Helper()
	if s.header == "" {
		s.header = "key: k"
	}
	source := fmt.Appendf(nil, "%s\nfields: [%s]\nactivities: [%s]\ngateways: [%s]\nflows:", s.header, s.fields, s.activities, s.gateways)
	for flow := range strings.FieldsSeq(s.flows) {
		flow, isDefault := strings.CutSuffix(flow, "!")
		flow, guard, _ := strings.Cut(flow, "?")
		from, to, _ := strings.Cut(flow, ">")
		source = fmt.Appendf(source, "\n- {from: %q, to: %q, when: %q, default: %v}", from, to, guard, isDefault)
	}
	def, err := Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return Compile(def)
}

func (s sketch) process(t testing.TB) *Process {
	t.Helper()
	p, err := s.compile(t)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

const (
	sketchX   = "{key: x, type: integer}"
	sketchABC = "{key: a}, {key: b}, {key: c}"
)

func TestCompileRefusals(t *testing.T) {
	header := func(line string) sketch { return sketch{line, "", "{key: a}", "", "start>a"} }
	fields := func(list string) sketch { return sketch{"", list, "{key: a}", "", "start>a"} }
	activities := func(list string) sketch {
		return sketch{"", "{key: hotel, type: text}", "{key: first}, " + list, "", "start>first"}
	}
	flows := func(gateway, list string) sketch {
		return sketch{"", sketchX, sketchABC, "{key: gate, type: " + gateway + "}", list}
	}
	for i, test := range []struct {
		sketch
		want string
	}{
		{header("name: n"), "1 missing: needs a key"},
		{header("key: a/b"), `1 invalid_key: "/"`},
		{header(`key: "a\nb"`), "1 invalid_key: cannot be printed"},
		{header("key: " + strings.Repeat("k", 201)), "1 limit_exceeded: 200 bytes"},
		{header("key: k\napproval: four-eyes"), `2 invalid_value: mean "four_eyes"`},
		{header("key: k\nbeta: 1000.1"), "2 invalid_value: from 0 to 1000"},
		{header("key: k\nbeta: -1"), "2 invalid_value: from 0 to 1000"},
		{header("key: k\ntransient: ['...']"), "2 invalid_value: needs a letter or a digit"},
		{header("key: k\ntransient: ['bank.*']"), `2 invalid_value: cannot have a "*"`},
		{header("key: k\ntransient: [" + strings.Repeat("x", 201) + "]"), "2 limit_exceeded: 200 bytes"},
		{header("key: k\ntransient: [" + strings.Repeat("x, ", 201) + "]"), "2 limit_exceeded: limit of 200"},
		{header("key: k\nlisted: [x]"), "2 unknown_name: not a field"},
		{header("key: k\nlisted: [a, b, c, d, e, f, g]"), "2 limit_exceeded: limit of 6"},
		{sketch{"key: k\nlisted: [x, x]", sketchX, "{key: a}", "", "start>a"}, "2 duplicate_key: listed twice"},
		{fields("{key: x}"), "2 missing: use one of text"},
		{fields("{key: x, type: bool}"), `2 invalid_value: mean "boolean"`},
		{fields("{key: x, type: choice}"), "2 missing: needs options"},
		{fields(sketchX + "," + sketchX), "2 duplicate_key: already"},
		{fields("{key: x, type: text, formula: 1 + 1}"), "2 invalid_expression: gives a number, but must give text"},
		{fields("{key: fees, type: decimal}, {key: x, type: decimal, formula: fee}"), `2 unknown_name: mean "fees"`},
		{fields("{key: x, type: json, formula: y}, {key: y, type: json, formula: x}"), "2 formula_cycle: x → y → x"},
		{fields("{key: x, type: json, formula: 1e2000}"), "2 limit_exceeded: digits"},
		{fields(strings.Repeat("{},", maxFields+1)), "2 limit_exceeded: 5,000"},
		{activities(strings.Repeat("{},", maxNodes)), "3 limit_exceeded: 5,000"},
		{activities("{key: end}"), "3 reserved_key: built in"},
		{activities("{key: first}"), "3 duplicate_key: already"},
		{activities("{key: a, reads: [hotle]}"), `3 unknown_name: mean "hotel"`},
		{activities("{key: a, effect: undo}"), "3 invalid_value: one of none"},
		{activities("{key: a, compensates: frist}"), `3 unknown_name: mean "first"`},
		{activities("{key: a, compensates: a}"), "3 invalid_value: itself"},
		{sketch{flows: "start>end"}, "3 missing: at least one activity"},
		{flows("xor", "start>a"), "4 invalid_value: gateway type"},
		{flows("parallel", "a>b"), `5 missing: "start"`},
		{flows("parallel", "start>gaet"), `6 unknown_name: mean "gate"`},
		{flows("parallel", "start>"), `6 missing: "to"`},
		{flows("parallel", "start>a a>start"), "7 invalid_flow: lead to"},
		{flows("parallel", "start>a end>a"), "7 invalid_flow: leave"},
		{flows("parallel", "start>gate gate>a?x>1"), "7 invalid_flow: parallel"},
		{flows("inclusive", "start>gate gate>a! gate>b!"), "8 invalid_flow: more than one default"},
		{flows("inclusive", "start>gate gate>a?x>1!"), "7 invalid_flow: cannot have a guard"},
		{flows("exclusive", "start>gate gate>a?x>1 gate>b gate>c"), `9 invalid_flow: "b" and "c"`},
		{flows("exclusive", "start>gate gate>a?x"), "7 invalid_expression: must give true or false"},
	} {
		t.Run(fmt.Sprint(i, test.want), func(t *testing.T) {
			_, err := test.compile(t)
			expectFindings(t, err, test.want)
		})
	}
}

func TestCompileReportsEverythingInLineOrder(t *testing.T) {
	cycles := "{key: x, type: json, formula: x}, {key: y, type: json, formula: y}"
	_, err := sketch{"name: n", cycles, "{key: a, writes: [q]}", "{key: g}", "start>z"}.compile(t)
	expectFindings(t, err, "1 missing", "2 formula_cycle", "2 formula_cycle", "3 unknown_name", "4 missing", "6 unknown_name")
}

func TestCompileResolvesAccess(t *testing.T) {
	p := sketch{
		fields:     sketchX + ", {key: twice, type: integer, formula: 2 * x}",
		activities: "{key: a, reads: [twice, twice], writes: [x, twice]}, {key: b}, {key: c, reads: [], writes: []}",
		flows:      "start>a a>b?twice>2 a>c!",
	}.process(t)
	for key, want := range map[string]string{"a": "[twice] [twice x] [x]", "a:split": "[twice] [twice x] []"} {
		if n := p.byKey[key]; fmt.Sprint(n.Names, n.Reads, n.Writes) != want {
			t.Errorf("%s: got %v %v %v, want %s", key, n.Names, n.Reads, n.Writes, want)
		}
	}
	if b, c := p.byKey["b"], p.byKey["c"]; b.Reads != nil || b.Writes != nil || c.Reads == nil || c.Writes == nil {
		t.Error("unknown and empty sets are confused")
	}
	if p.Definition().Gateways == nil {
		t.Error("Gateways is nil")
	}
}

// BenchmarkCompile builds the deepest nest of splits that the limit allows.
func BenchmarkCompile(b *testing.B) {
	for _, kind := range []GatewayType{Exclusive, Parallel, Inclusive} {
		def := Definition{Key: "k", Fields: []versioning.Field{{Key: "x", Type: versioning.Text}}}
		from, to := Start, End
		for i := range maxNodes / 3 {
			split, work, join := fmt.Sprint("s", i), fmt.Sprint("a", i), fmt.Sprint("j", i)
			def.Activities = append(def.Activities, Activity{Key: work, Reads: []string{"x"}})
			def.Gateways = append(def.Gateways, Gateway{Key: split, Type: kind}, Gateway{Key: join, Type: kind})
			def.Flows = append(def.Flows, Flow{From: from, To: split}, Flow{From: split, To: work},
				Flow{From: work, To: join}, Flow{From: join, To: to})
			from, to = split, join
		}
		b.Run(string(kind), func(b *testing.B) {
			for b.Loop() {
				p, err := Compile(def)
				if err != nil {
					b.Fatal(err)
				}
				p.conflicts(p.declaredAccess)
			}
		})
	}
}
