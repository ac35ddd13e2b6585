package casefile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const whileXIsSmall = `<loopCondition>${x lt 5}</loopCondition>`

func loopMarker(attributes, condition string) string {
	return `<standardLoopCharacteristics ` + attributes + `>` + condition + `</standardLoopCharacteristics>`
}

// importLoop imports a process in which the activity b follows what has the id "a" or "outer".
func importLoop(t *testing.T, loop string) *process.Process {
	t.Helper()
	first := "a"
	if strings.Contains(loop, `"outer"`) {
		first = "outer"
	}
	file := must(bpmn.Read(fmt.Appendf(nil, `<definitions><process id="p">%s<task id="b"/>
		<sequenceFlow sourceRef=%q targetRef="b"/></process></definitions>`, loop, first)))(t)
	overlay := must(bpmn.ParseOverlay([]byte(`{fields: {x: {type: integer}, y: {type: integer}},
		activities: {a: {reads: [y], writes: [x]}, b: {reads: [], writes: [y]}}}`)))(t)
	return must(file.Import("p", overlay))(t).Process
}

func looping(t *testing.T, loop string) story {
	s := story{begin(t, importLoop(t, loop), values("x=0 y=0")), t}
	t.Cleanup(func() { checkLogFoldsBack(t, s.Case) })
	return s
}

func taskA(attributes, condition string) string {
	return `<task id="a">` + loopMarker(attributes, condition) + `</task>`
}

// goesRound expects a to be the only offer so many times, and then b.
func (s story) goesRound(times int) (runs []*casefile.Execution) {
	s.t.Helper()
	for range times {
		s.is("active a")
		runs = append(runs, s.run("a", "x=1"))
	}
	s.is("active b")
	return runs
}

func TestALoopEndsAtItsMaximum(t *testing.T) {
	for _, maximum := range []int{1, 2, 3, 40} {
		for _, testBefore := range []bool{false, true} {
			looping(t, taskA(fmt.Sprintf(`loopMaximum="%d" testBefore="%t"`, maximum, testBefore), whileXIsSmall)).goesRound(maximum)
		}
	}
}

func TestAConditionOrAPersonEndsALoopSooner(t *testing.T) {
	s := looping(t, taskA(`loopMaximum="3"`, whileXIsSmall))
	s.run("a", "x=5")
	s.is("active b")

	s = looping(t, taskA(`loopMaximum="2"`, ""))
	s.run("a", "")
	s.is("active a b")
	s.run("a", "")
	s.is("active b")
}

func TestEachVisitToALoopCountsAnew(t *testing.T) {
	looping(t, `<subProcess id="outer">`+loopMarker(`loopMaximum="2"`, whileXIsSmall)+
		taskA(`loopMaximum="3"`, whileXIsSmall)+`</subProcess>`).goesRound(6)
}

func TestARecoveryCountsOnlyTheRoundsThatItKeeps(t *testing.T) {
	for _, attributes := range []string{`loopMaximum="4"`, `loopMaximum="4" testBefore="true"`} {
		for point := range 4 {
			s := looping(t, taskA(attributes, whileXIsSmall))
			runs := s.goesRound(4)
			s.apply(rollback(runs[point]))
			s.goesRound(4 - point)
		}
	}

	s := looping(t, taskA(`loopMaximum="3"`, whileXIsSmall))
	s.run("a", "x=1")
	s.fail("a", false)
	s.apply(retry)
	s.goesRound(2)

	s = looping(t, taskA(`loopMaximum="3"`, whileXIsSmall))
	s.run("a", "x=1")
	s.run("a", "x=9")
	s.apply(correct("x=2"))
	s.goesRound(1)
}

func TestRoundsThatAreSetAsideCountOnceTheyStand(t *testing.T) {
	s := looping(t, taskA(`loopMaximum="3"`, whileXIsSmall))
	first := s.run("a", "x=1")
	s.run("a", "x=1")
	request := rollback(first)
	request.Undo = recovery.IfChanged
	s.apply(request)
	s.run("a", "x=2")
	s.goesRound(1)
}

func TestAnEngineFitsALoopWhateverItMakesOfTheMaximum(t *testing.T) {
	for hooks, want := range map[string]string{
		"+a1 +a2 +b1":     "",
		"+a1 +b1":         "a:loop",
		"+a1 +a2 +a3 +b1": "a:limit",
	} {
		s := story{follow(t, importLoop(t, taskA(`loopMaximum="2"`, whileXIsSmall))), t}
		s.hear(hooks)
		var unexplained []string
		for _, step := range s.Run.Steps() {
			if step.Kind == recovery.Decision && step.Cause != nil {
				unexplained = append(unexplained, step.Node())
			}
		}
		same(t, hooks+": unexplained", strings.Join(unexplained, " "), want)
		same(t, hooks+": deviations", s.deviations(), nil)
		checkLogFoldsBack(t, s.Case)
	}
}

func TestAnEngineReplaysALoopUpToItsMaximum(t *testing.T) {
	s := story{follow(t, importLoop(t, taskA(`loopMaximum="3"`, whileXIsSmall))), t}
	s.hear("+a1 +a2 !a3")
	s.apply(retry)
	s.hear("all ?a4 +a4 ?a5 +a5 ?a6 +a6")
	s.is("active b")
	same(t, "executions", len(s.Executions), 4)
}
