package process_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

func TestStartFieldsLeaveOthersWorkAlone(t *testing.T) {
	const (
		fields = "key: k\nfields: [{key: w, type: text}, {key: x, type: text}, {key: y, type: text}," +
			" {key: both, type: text, formula: x + y}]\n"
		mine     = "{key: mine, reads: [], writes: [x]}"
		theirs   = "{key: theirs, reads: [x], writes: [y]}"
		two      = "activities: [" + mine + ", " + theirs + "]\n"
		inTurn   = "flows: [{from: start, to: mine}, {from: mine, to: theirs}, {from: theirs, to: end}]\n"
		reversed = "flows: [{from: start, to: theirs}, {from: theirs, to: mine}, {from: mine, to: end}]\n"
		ends     = "{from: mine, to: end}, {from: theirs, to: end}]\n"
		setsW    = `rules: [{key: r, trigger: {signal: s}, do: [{set: {w: '"a"'}}]`
		gateway  = "gateways: [{key: g, type: exclusive}]\nflows: [{from: start, to: g}, "
		anything = "{key: theirs, reads: [x]}"
	)
	for name, test := range map[string]struct{ source, want string }{
		"first":        {two + inTurn, "w x"},
		"second":       {two + reversed, "w"},
		"side by side": {two + "flows: [{from: start, to: mine}, {from: start, to: theirs}, " + ends, "w x"},
		"behind a join": {two + "gateways: [{key: j, type: parallel}]\nflows: [{from: start, to: j}, " +
			"{from: start, to: theirs}, {from: theirs, to: j}, {from: j, to: mine}, {from: mine, to: end}]", "w"},
		"behind a merge":  {two + gateway + "{from: g, to: mine}, {from: mine, to: theirs}]", "w x"},
		"behind a choice": {two + gateway + "{from: g, to: mine}, {from: g, to: theirs}, " + ends, "w"},
		"behind a guard":  {two + gateway + "{from: g, to: mine, when: x != null}, {from: g, to: theirs}, " + ends, "w"},

		"no flows":          {two, "w x"},
		"no flows, reading": {"activities: [{key: mine, reads: [w], writes: [x]}, " + theirs + "]", "w x"},
		"no flows, guarded": {"activities: [{key: mine, reads: [], writes: [x], when: x == null}, " + theirs + "]", "w"},
		"no flows, waiting": {"activities: [{key: mine, reads: [y], writes: [x]}, {key: o, writes: [y]}]", "w"},

		"set by a rule":         {two + inTurn + setsW + "}]", "x"},
		"set from another case": {two + inTurn + setsW + ", for: {definition: k}}]", "x"},
		"their writes unknown":  {"activities: [" + mine + ", " + anything + "]\n" + inTurn, "x"},
		"my writes unknown":     {"activities: [{key: mine}, " + theirs + "]\n" + inTurn, "w x"},
	} {
		def, err := process.Parse([]byte(fields + test.source))
		if err != nil {
			t.Fatal(name, err)
		}
		p, err := process.Compile(def)
		if err != nil {
			t.Fatal(name, err)
		}
		own := slices.DeleteFunc(p.FirstActivities(), func(n *process.Node) bool { return n.Key != "mine" })
		if got := strings.Join(p.StartFields(own), " "); got != test.want {
			t.Errorf("%s: the start fields are %q, want %q", name, got, test.want)
		}
	}
}
