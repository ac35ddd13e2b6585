package casefile_test

import (
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func TestAnEnginesDecisionMakesAPlanStale(t *testing.T) {
	s := story{follow(t, sketch(t, plain, "start>a>Xa Xa>b?x==5 Xa>Xb b>Xb>c>d>end")), t}
	s.hear("+a1 +c1")
	s.apply(correct("x=3"))
	s.hear("from_point")
	plan := must(s.propose(correct("x=5")))(t)
	s.hear("+c2")

	_, err := s.Approve(plan.Number, casefile.Approval{})
	refusedAs(t, problem.PlanStale, err)
	s.apply(correct("x=5"))
	same(t, "the point", s.Resumption().RestartAt, []string{"b"})
}

func TestAPlanOutlastsWhatLeavesTheTraceAlone(t *testing.T) {
	s := tell(t, plain, "start>a>d>end", "", "{key: r, trigger: {signal: go}, do: [{notify: admin}]}")
	plan := must(s.propose(rollback(s.run("a", "x=1"))))(t)
	must(s.Report(casefile.Report{Reason: "another doubt"}))(t)
	s.signal("go", "")
	same(t, "the plan", plan.Status, casefile.Proposed)

	s.set("z", "1")
	same(t, "what overtook it", plan.Overtaken, []string{"fields were written by a change from outside"})
}
