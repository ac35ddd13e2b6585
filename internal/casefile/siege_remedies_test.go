package casefile_test

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// request is a remedy that the operator has in mind.
type request struct {
	casefile.PlanRequest
	// writer is the step whose value a correction is meant to replace.
	writer int
}

// suits reports whether the plan corrects nothing but what was meant.
func (r request) suits(plan *casefile.Plan) bool {
	for _, writer := range plan.Writers {
		if writer != r.writer {
			return false
		}
	}
	return true
}

// remedy returns one that suits what the siege knows, or any remedy at all.
func (s *siege) remedy(in *casefile.Incident) request {
	if s.c.Ending.Cancelled {
		return request{PlanRequest: retry}
	}
	if !isCallers(in) {
		return s.remedyForFinding(in)
	}
	req := s.anyRemedy(in)
	if s.pins && req.Remedy != recovery.Cancel && s.happens(2) {
		req.Keep = s.anyPins(in, req.PlanRequest)
	}
	return req
}

// remedyForFinding does what the manual says about an incident that the server opened, if the twin can lead to it.
func (s *siege) remedyForFinding(in *casefile.Incident) request {
	s.seen[in.Code]++
	switch {
	case in.Is(casefile.GuessedWrong):
		if _, err := s.c.Preview(in.Number, correctionOf(in)); err == nil {
			return request{correctionOf(in), in.Blamed.ID}
		}
		return request{PlanRequest: rollback(s.c.ExecutionOf(in.Blamed))}
	case in.Is(casefile.LateCommit) && s.Irreversible, in.Is(casefile.Repeated) && s.engine == onlyReports:
		return request{PlanRequest: retry}
	case len(in.Changes) > 0, in.Is(casefile.NotReached) && in.Step.IsIrreversible():
		return s.remedyForReturn(in)
	case in.Is(casefile.NotReached) && s.asides.pinned[in.Step.Number]:
		return s.redo(in.Step)
	case in.Is(casefile.InputsChanged) && in.Step != nil && s.writesAtAnyTime:
		return s.redo(in.Step)
	case in.Is(casefile.InputsChanged) && s.mayLosePlaceOfWrite():
		s.leaveToAPerson()
	}
	s.t.Fatalf("the server opened an incident by itself: %s", in.Reason)
	return request{}
}

func correctionOf(wrongGuess *casefile.Incident) casefile.PlanRequest {
	req := casefile.PlanRequest{Remedy: recovery.Correct, Fields: casefile.Input{}}
	for field, v := range wrongGuess.Actual {
		req.Fields[field], _ = v.MarshalJSON() // a value cannot fail to marshal
	}
	return req
}

// redo is for the step that an incident is about. Any rollback or correction redoes that.
func (s *siege) redo(step *enact.Step) request {
	if step.Kind == recovery.Execution && hasCommitted(step) {
		return request{PlanRequest: rollback(s.c.ExecutionOf(step))}
	}
	return s.correctStartValue()
}

func (s *siege) anyRemedy(in *casefile.Incident) request {
	points := slices.DeleteFunc(slices.Clone(s.c.Executions), func(e *casefile.Execution) bool {
		return !hasCommitted(e.Step)
	})
	switch choice := rapid.IntRange(0, 7).Draw(s.t, "remedy"); {
	case s.goesWrong(40):
		return request{PlanRequest: casefile.PlanRequest{Remedy: recovery.Cancel}}
	case in.IsAbort() && s.happens(2):
		return s.skipOrDefer(s.c.ExecutionOf(in.Step))
	case len(s.wrong) > 0 && (choice == 3 || choice == 4):
		return s.correctOutputs(s.execution(s.wrong[0]))
	case len(s.wrong) > 0 && (choice < 3 || s.trouble == 0):
		return request{PlanRequest: rollback(s.execution(s.wrong[0]))}
	case choice == 1 || choice == 2:
		return s.correctStartValue()
	case len(points) > 0 && choice != 7:
		return request{PlanRequest: rollback(pick(s, points))}
	default:
		return request{PlanRequest: retry}
	}
}

// correctOutputs gives all the right outputs of an execution, of which some are as they were.
func (s *siege) correctOutputs(e *casefile.Execution) request {
	return request{casefile.PlanRequest{Remedy: recovery.Correct, Fields: s.right(e).JSON()}, e.ID}
}

// correctStartValue gives any field any value. That suits if it is a start value, or the value that the field has.
func (s *siege) correctStartValue() request {
	fields := processtest.Doc{pick(s, s.world.Data): s.anyValue()}
	return request{PlanRequest: casefile.PlanRequest{Remedy: recovery.Correct, Fields: fields.JSON()}}
}

func (s *siege) skipOrDefer(e *casefile.Execution) request {
	outputs := s.right(e)
	switch {
	case len(outputs) > 0 && !s.world.Counts(e.Node()) && s.engine != onlyReports && !s.happens(4):
		outputs[pick(s, e.Activity().Writes)] = s.anyValue() // even one that the real outputs leave out
		return request{PlanRequest: casefile.PlanRequest{Remedy: recovery.Defer, Fields: outputs.JSON()}}
	case len(outputs) > 0 || e.Acted || !e.Acts():
		return request{PlanRequest: casefile.PlanRequest{Remedy: recovery.Skip, Fields: outputs.JSON()}}
	default: // with no outputs to give, a skip says that the effect did not happen, unlike in a clean run
		return request{PlanRequest: retry}
	}
}

// anyPins returns some of the committed executions that a request would redo.
func (s *siege) anyPins(in *casefile.Incident, req casefile.PlanRequest) (keep []int) {
	plan, err := s.c.Preview(in.Number, req)
	if err != nil {
		return nil
	}
	for _, row := range plan.Redo {
		canBeKept := hasCommitted(s.execution(row.Execution).Step) && row.Execution != req.Point
		if canBeKept && (!row.Conditional || s.happens(4)) && s.happens(2) {
			keep = append(keep, row.Execution)
		}
	}
	return keep
}

func hasCommitted(step *enact.Step) bool {
	return step.State == recovery.Committed || step.State == recovery.SetAside
}
