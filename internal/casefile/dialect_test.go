package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

// inDialect is a → gateway → b, c or else d. The guard to c has no answer unless y is true or false.
func inDialect(t *testing.T, gateway string) *process.Process {
	return compile(t, must(process.Parse([]byte(`{key: k, fields: [{key: x, type: integer}, {key: y, type: json}, {key: z, type: json}],
		activities: [{key: a, reads: [], writes: [x, y]}, {key: b}, {key: c}, {key: d}], gateways: [{key: g, type: `+gateway+`}],
		flows: [{from: start, to: a}, {from: a, to: g}, {from: g, to: b, when: '${x == 1}', dialect: juel},
		  {from: g, to: c, when: not(y), dialect: feel}, {from: g, to: d, default: true}]}`)))(t))
}

func TestAGuardWithNoAnswerStopsItsGateway(t *testing.T) {
	s := story{begin(t, inDialect(t, "exclusive"), nil), t}
	s.run("a", "x=2")
	s.is("halted backstitch.no_flow")
	same(t, "the reason", s.Incidents.Open[0].Reason,
		"No flow is taken at “g”, because the condition on the way to “c” has no sure answer: it gives null, not true or false.")
	s.apply(correct("y=true"))
	s.is("active d")
	checkLogFoldsBack(t, s.Case)

	for gateway, want := range map[string]string{"exclusive": "active b", "inclusive": "halted backstitch.no_flow"} {
		s = story{begin(t, inDialect(t, gateway), nil), t}
		s.run("a", "x=1")
		s.is(want)
	}
}

func TestAnEngineGoesWhereItLikesPastAGuardWithNoAnswer(t *testing.T) {
	for gateway, hooks := range map[string]string{"exclusive": "+a1 +b1", "inclusive": "+a1 +c1 +b1"} {
		s := story{follow(t, inDialect(t, gateway)), t}
		s.hear(hooks)
		s.is("active")
		same(t, "deviations", s.deviations(), nil)
		same(t, "it hangs on a", s.Run.Steps()[1].Cause != nil, gateway == "inclusive")
	}
}
