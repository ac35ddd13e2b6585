package casefile_test

import (
	"encoding/json"
	"maps"
	"math/big"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// TestPromise breaks random processes and recovers them, over and over and with
// every remedy. In the end nothing may tell the case from a clean run.
func TestPromise(t *testing.T) { besiege(t, processtest.Options{}) }

func TestPromiseWithRulesThatSetFields(t *testing.T) { besiege(t, processtest.Options{Rules: true}) }

func TestPromiseWithNoFlows(t *testing.T) { besiege(t, processtest.Options{NoFlows: true}) }

func besiege(t *testing.T, options processtest.Options) {
	applied := map[recovery.Remedy]int{}
	rapid.Check(t, func(t *rapid.T) {
		world := processtest.Draw(t, options)
		s := &siege{
			t: t, world: world, c: begin(t, compile(t, world.Definition), world.Start.JSON()),
			trouble: rapid.IntRange(1, 12).Draw(t, "trouble"), effects: map[int]processtest.Call{}, applied: applied,
		}
		defer s.logIfFailed()
		if conflicted := s.c.Run.Trace().Conflicted; len(conflicted) > 0 {
			t.Fatalf("the arms are built not to conflict, but %v do", conflicted)
		}
		for moves := 0; s.move(); moves++ {
			ok(t, s.c.Validate())
			if moves > 20_000 {
				t.Fatal("the case does not end")
			}
		}
		s.checkOutcome()
		checkLogFoldsBack(t, s.c)
	})
	for _, remedy := range []recovery.Remedy{recovery.Rollback, recovery.Retry, recovery.Correct, recovery.Skip, recovery.Defer, recovery.Cancel} {
		if applied[remedy] == 0 && !t.Failed() {
			t.Errorf("no %s was ever applied", remedy)
		}
	}
	t.Log("plans applied:", applied)
}

// siege plays clerks, an operator and the outside world against one case.
type siege struct {
	t     *rapid.T
	world *processtest.World
	c     *casefile.Case

	trouble     int                      // how many more things may go wrong
	wrong       []*casefile.Execution    // committed with wrong outputs
	interrupted []*casefile.Execution    // cancelled by a plan, and may yet commit
	effects     map[int]processtest.Call // that stand in the world, by execution
	applied     map[recovery.Remedy]int
}

func pick[T any](s *siege, of []T) T { return of[rapid.IntRange(0, len(of)-1).Draw(s.t, "pick")] }

func (s *siege) goesWrong(oneIn int) bool {
	if s.trouble == 0 || rapid.Uint32().Draw(s.t, "luck")*2654435761>>16%uint32(oneIn) != 1 {
		return false
	}
	s.trouble--
	return true
}

// move does one of the things that can happen next, and reports whether there was any.
func (s *siege) move() bool {
	for order := rules.Of(s.c).NextOrder(); order != nil; order = rules.Of(s.c).NextOrder() {
		if s.goesWrong(8) { // a plan gets in before the rule's job
			s.recover(must(s.c.Report(casefile.Report{Reason: "doubt"}))(s.t))
		}
		ok(s.t, rules.Of(s.c).Fire(order, false))
	}
	var moves []func()
	offers, _ := s.c.Offers()
	for _, offer := range offers {
		if !s.world.Shunned[offer.Activity] {
			moves = append(moves, func() { must(s.c.Start(offer.Activity))(s.t) })
		} else if s.goesWrong(8) {
			ok(s.t, s.c.Release(must(s.c.Start(offer.Activity))(s.t).Number))
		}
	}
	for _, step := range s.c.Run.Running() {
		moves = append(moves, func() { s.finish(s.c.Executions[step.Number-1]) })
	}
	for _, in := range s.c.Incidents.Open {
		moves = append(moves, func() { s.recover(in) })
	}
	if len(s.c.Queue) > 0 {
		moves = append(moves, s.compensate)
	}
	for _, e := range s.c.Unconfirmed() {
		moves = append(moves, func() { s.confirm(e) })
	}
	if len(s.interrupted) > 0 {
		moves = append(moves, s.commitLate)
	}
	s.wrong = slices.DeleteFunc(s.wrong, func(e *casefile.Execution) bool { return !e.InTrace() || e.Corrections != nil })
	idle := len(moves) == 0
	if s.c.Status() != casefile.Cancelled && (idle && len(s.wrong) > 0 || s.goesWrong(30) || idle && s.goesWrong(2)) {
		moves = []func(){func() {
			_, err := s.c.Report(casefile.Report{Reason: "doubt", Suspects: []string{pick(s, s.world.Data)}})
			if !problem.Is(err, problem.CaseCancelled) {
				ok(s.t, err)
			}
		}}
	}
	if len(moves) > 0 {
		pick(s, moves)()
	}
	return len(moves) > 0
}

func (s *siege) right(e *casefile.Execution) processtest.Doc {
	return s.world.Perform(e.Node(), s.inputs(e))
}

func (s *siege) act(e *casefile.Execution) {
	if e.Activity().HasEffect() {
		s.effects[e.Number] = processtest.CallOf(e.Node(), s.inputs(e))
	}
}

func (s *siege) finish(e *casefile.Execution) {
	outputs := s.right(e)
	switch {
	case s.goesWrong(10):
		timeout := rapid.Bool().Draw(s.t, "timeout")
		if must(s.c.Abort(e.Number, casefile.Report{Reason: "failed", EffectUnknown: timeout}))(s.t); timeout {
			s.act(e)
		}
		return
	case s.goesWrong(40):
		ok(s.t, s.c.Release(e.Number))
		return
	case len(outputs) > 0 && slices.Contains(s.world.Data, e.Activity().Writes[0]) && s.goesWrong(6):
		field := pick(s, slices.Sorted(maps.Keys(outputs)))
		outputs[field], s.wrong = (outputs[field]+1)%processtest.Range, append(s.wrong, e)
	}
	ok(s.t, s.c.Commit(e.Number, outputs.JSON()))
	s.act(e)
}

// confirm also checks that a wrong guess undoes nothing that was not marked as resting on one,
// which is what keeps an irreversible step safe.
func (s *siege) confirm(e *casefile.Execution) {
	marked, plans := s.c.Run.Guesswork(), len(s.c.Plans.All)
	ok(s.t, s.c.Confirm(e.Number, s.right(e).JSON()))
	for _, plan := range s.c.Plans.All[plans:] {
		for _, row := range plan.Redo {
			if !marked.Has(s.c.Executions[row.Execution-1].ID) {
				s.t.Fatalf("execution %d was not marked as resting on a guess, but: %s", row.Execution, row.Reason)
			}
		}
	}
}

func (s *siege) commitLate() {
	e := s.interrupted[0]
	s.interrupted = s.interrupted[1:]
	before := s.c.Run.Document()
	ok(s.t, s.c.Commit(e.Number, s.right(e).JSON()))
	s.act(e)
	same(s.t, "the document after a late commit", s.c.Run.Document(), before)
}

func (s *siege) compensate() {
	due := s.c.Queue[0].Number
	if _, stands := s.effects[due]; !stands {
		s.t.Fatalf("execution %d is to be compensated, but has no effect that stands", due)
	}
	delete(s.effects, due)
	ok(s.t, s.c.Compensate(due, casefile.Done, ""))
}

// recover applies a remedy that suits what the siege knows, or any remedy at all.
func (s *siege) recover(in *casefile.Incident) {
	req, after := s.remedy(in)
	if in.Code == "backstitch.guessed_wrong" {
		req, after = casefile.PlanRequest{Remedy: recovery.Correct, Fields: casefile.Input{}}, func(*casefile.Plan) bool { return true }
		for field, v := range in.Actual {
			req.Fields[field] = must(v.MarshalJSON())(s.t)
		}
		if _, err := s.c.Preview(in.Number, req); err != nil {
			req = casefile.PlanRequest{Remedy: recovery.Rollback, Point: in.Blamed.Number}
		}
	} else if in.Code != "" {
		s.t.Fatalf("the server opened an incident by itself: %s", in.Reason)
	}
	plan, err := s.c.Propose(in.Number, req)
	if problem.Is(err, problem.CorrectionOvertaken) {
		return
	}
	ok(s.t, err)
	if req.Remedy == recovery.Correct && !after(plan) {
		return
	}
	if len(s.world.Definition.Rules) == 0 {
		checkAgainstNaivePass(s.t, s.c, in, req, plan)
	}
	for _, c := range s.c.Diagnose(in, big.NewRat(1, 1)).Candidates {
		if c.Execution.Number == req.Point && c.Redo != len(plan.Redo) {
			s.t.Fatalf("the candidate promised %d redos, and its plan has %d", c.Redo, len(plan.Redo))
		}
	}

	before := s.c.Run.Document()
	must(s.c.Approve(plan.Number, "", false))(s.t)
	if len(s.world.Definition.Rules) == 0 { // which set their fields again within the approval
		same(s.t, "the changes", versioning.Diff(before, s.c.Run.Document()), plan.Changes)
	}
	s.applied[req.Remedy]++
	if req.Remedy.Commits() && len(req.Fields) > 0 {
		s.act(s.c.Executions[in.Step.Number-1])
	}
	for _, row := range slices.Concat(plan.Redo, plan.Interrupt) {
		if e := s.c.Executions[row.Execution-1]; row.Interrupted && e.Activity().HasEffect() && rapid.Bool().Draw(s.t, "late") {
			s.interrupted = append(s.interrupted, e)
		}
	}
}

// remedy returns a request. For a correction, accept says whether the plan mends the writer that was meant.
func (s *siege) remedy(in *casefile.Incident) (req casefile.PlanRequest, accept func(*casefile.Plan) bool) {
	points := slices.DeleteFunc(slices.Clone(s.c.Executions), func(e *casefile.Execution) bool { return e.State != recovery.Committed })
	switch choice := rapid.IntRange(0, 7).Draw(s.t, "remedy"); {
	case s.goesWrong(40):
		return casefile.PlanRequest{Remedy: recovery.Cancel}, nil
	case len(s.wrong) > 0 && s.wrong[0].InTrace() && (choice < 3 || s.trouble == 0 && choice > 4):
		return casefile.PlanRequest{Remedy: recovery.Rollback, Point: s.wrong[0].Number}, nil
	case len(s.wrong) > 0 && s.wrong[0].InTrace() && choice < 5:
		e, fields := s.wrong[0], s.right(s.wrong[0])
		maps.DeleteFunc(fields, func(field string, v int) bool { return processtest.DocOf(e.Outputs)[field] == v })
		if s.trouble == 0 && choice == 3 {
			return casefile.PlanRequest{Remedy: recovery.Rollback, Point: e.Number}, nil
		}
		return casefile.PlanRequest{Remedy: recovery.Correct, Fields: fields.JSON()}, func(p *casefile.Plan) bool {
			return slices.Contains(slices.Collect(maps.Values(p.Writers)), e.ID)
		}
	case choice == 1:
		field, v := pick(s, s.world.Data), rapid.IntRange(0, processtest.Range-1).Draw(s.t, "value")
		return casefile.PlanRequest{Remedy: recovery.Correct, Fields: processtest.Doc{field: v}.JSON()}, func(p *casefile.Plan) bool {
			writer, changes := p.Writers[field]
			if changes && writer == 0 {
				s.world.Start[field] = v
			}
			return writer == 0
		}
	case in.Step != nil && choice%3 == 2:
		// With no outputs to give, a skip says that an effect did not happen, unlike in a clean run.
		e := s.c.Executions[in.Step.Number-1]
		if guess := s.right(e); choice == 5 && len(guess) > 0 && s.c.Driver == casefile.Server && slices.Contains(s.world.Data, e.Activity().Writes[0]) {
			guess[pick(s, slices.Sorted(maps.Keys(guess)))] = rapid.IntRange(0, processtest.Range-1).Draw(s.t, "guess")
			return casefile.PlanRequest{Remedy: recovery.Defer, Fields: guess.JSON()}, nil
		}
		if outputs := s.right(e); len(outputs) > 0 || e.Acted || !e.Activity().HasEffect() {
			return casefile.PlanRequest{Remedy: recovery.Skip, Fields: outputs.JSON()}, nil
		}
	case len(points) > 0 && choice != 7:
		return casefile.PlanRequest{Remedy: recovery.Rollback, Point: pick(s, points).Number}, nil
	}
	return casefile.PlanRequest{Remedy: recovery.Retry}, nil
}

func (s *siege) checkOutcome() {
	doc, calls := s.world.CleanRun()
	if s.c.Status() == casefile.Cancelled {
		doc, calls = s.world.Derive(s.world.Start), map[processtest.Call]int{}
	} else {
		same(s.t, "the status", s.c.Status(), casefile.Completed)
	}
	same(s.t, "the document", processtest.DocOf(s.c.Run.Document()), doc)

	live, effects := map[processtest.Call]int{}, map[processtest.Call]int{}
	for _, e := range s.c.Executions {
		if e.InTrace() {
			live[processtest.CallOf(e.Node(), s.inputs(e))]++
		}
	}
	same(s.t, "the executions that stand", live, calls)

	for _, call := range s.effects {
		effects[call]++
	}
	maps.DeleteFunc(calls, func(call processtest.Call, _ int) bool { return !s.c.Process.Activity(call.Activity).HasEffect() })
	same(s.t, "the effects that stand", effects, calls)
}

func (s *siege) logIfFailed() {
	if !s.t.Failed() {
		return
	}
	s.t.Logf("%s", must(json.Marshal(s.world.Definition))(s.t))
	events, _ := s.c.Log.Take()
	for _, e := range events {
		fact, payload, _ := codec.Encode(e)
		s.t.Log(e.Fact.Type(), fact, payload)
	}
}

// inputs leaves out what an execution was given but does not read.
func (s *siege) inputs(e *casefile.Execution) processtest.Doc {
	return processtest.DocOf(e.Inputs.Only(s.world.Reads(e.Node())))
}
