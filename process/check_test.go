package process

import (
	"fmt"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
)

func TestCheckFindings(t *testing.T) {
	const (
		line    = "start>a a>b b>end"
		ab      = "{key: a}, {key: b}"
		diamond = "start>s s>a s>b a>j b>j j>c c>end"
		city    = "{key: city, type: choice, options: [Paris]}"
		idle    = "{key: b, reads: [], writes: []}"
	)
	pair := func(split, join string) string {
		return "{key: s, type: " + split + "}, {key: j, type: " + join + "}"
	}
	for i, test := range []struct {
		sketch
		errors, warnings []string
	}{
		{sketch{"", "", sketchABC, pair("parallel", "parallel"), diamond}, nil, nil},
		{sketch{"", "", sketchABC, pair("exclusive", "parallel"), diamond}, []string{`4 deadlock: "j"`}, nil},
		{sketch{"", "", sketchABC, pair("parallel", "exclusive"), diamond}, []string{`4 fires_twice: "j"`}, nil},
		{sketch{"", "", ab, "", "start>a a>end b>end"}, []string{`3 unreachable: "b"`}, nil},
		{sketch{"", "", ab, "", "start>a a>end a>b b>b"}, []string{`3 no_way_out: "b"`}, nil},
		{sketch{"", "", ab, "", "start>a a>b"}, nil, []string{`3 implicit_end: "b"`}},
		{sketch{"", "", ab, "{key: g, type: parallel}", "start>a a>g g>b b>end"}, nil, []string{`4 pass_through: "g"`}},
		{sketch{"", sketchX, ab, "", "start>a a>b?x>1 b>end"}, nil, []string{`3 no_default: "a" has`}},
		{sketch{"", city, ab, "", "start>a a>b?city=='paris' a>end! b>end"}, nil, []string{`7 not_an_option: mean "Paris"`}},
		{sketch{"", "{key: x, type: text, options: [a]}", ab, "", line}, nil, []string{"2 unused_options"}},
		{sketch{"", "", "{key: a, spheres: [s, t]}, {key: b, spheres: [s]}", "", line}, nil, []string{`3 lone_sphere: "t"`}},
		{sketch{"", "", "{key: a, multi_instance: true}, {key: b}", "", line}, nil, []string{`3 engine_only: give it for_each`}},
		{sketch{"", sketchX, "{key: a, reads: [], writes: []}," + idle, "", line}, nil, []string{`2 unused_field: "x"`}},
		{sketch{"", sketchX, "{key: a, reads: [x], writes: []}," + idle, "", line}, nil, []string{"2 no_writer: start value"}},
		{sketch{"", sketchX, "{key: a, reads: [x]}," + idle, "", line}, nil, nil},
		{
			sketch{"", sketchX, "{key: a, writes: [x]}, {key: b, writes: [x]}, {key: c}", pair("parallel", "parallel"), diamond},
			nil, []string{`3 conflicted_field: "a" writes "x" while "b" writes it in another arm of "s"`},
		},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			findings := test.process(t).Check()
			expectFindings(t, findings.Errors(), test.errors...)
			expectFindings(t, findings.Warnings(), test.warnings...)
		})
	}
}

func TestTravelExampleOnlyNeedsItsStartValue(t *testing.T) {
	p, err := Compile(parsedWithoutLines(t, string(examples.Travel)))
	if err != nil {
		t.Fatal(err)
	}
	expectFindings(t, p.Check(), `0 no_writer: "principal"`)
}

func TestDependencies(t *testing.T) {
	p := sketch{
		fields:     sketchX + ", {key: twice, type: integer, formula: 2 * x}",
		activities: "{key: a, writes: [x]}, {key: b, reads: [x], writes: [x]}, {key: c, reads: [twice], writes: [x]}, {key: d, reads: [x]}",
		gateways:   "{key: g, type: exclusive}",
		flows:      "start>a a>g g>b?x>1 g>c b>c c>d",
	}.process(t)
	var got []string
	for _, d := range p.Dependencies() {
		got = append(got, fmt.Sprintf("%s %s>%s%v", d.Kind, d.From, d.To, d.Fields))
	}
	want := []string{
		"control a>b[]", "control a>c[]", "control b>c[]", "control c>d[]",
		"read a>b[x]", "read a>c[x]", "read a>g[x]", "read b>c[x]", "read c>d[x]",
		"anti_read b>c[x]", "anti_read g>b[x]", "anti_read g>c[x]",
		"write a>b[x]", "write a>c[x]", "write b>c[x]",
		"value x>twice[]",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
