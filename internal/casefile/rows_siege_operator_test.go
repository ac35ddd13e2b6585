package casefile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

func (s *rowSiege) report() {
	suspects := [][]string{nil, {"t"}, {"t.c"}, {"t[1]"}, {"t[2].a"}, {"total"}}
	must(s.c.Report(casefile.Report{Reason: "doubt", Suspects: suspects[s.pick(len(suspects))]}))(s.t)
}

func (s *rowSiege) addRow() map[string]int {
	s.lastKey++
	row := map[string]int{"k": s.lastKey, "a": s.pick(3), "b": s.pick(3)}
	s.truth.rows = append(s.truth.rows, row)
	return row
}

// changeTruth changes what capture should have said, and returns the correction that says the same.
func (s *rowSiege) changeTruth() casefile.Input {
	rows := s.truth.rows
	give := func(path string, v any) casefile.Input { return casefile.Input{path: json.RawMessage(asJSON(v))} }
	if len(rows) == 0 || s.pick(5) == 0 {
		row := s.addRow()
		return give(fmt.Sprintf("t[%d]", row["k"]), row)
	}
	i := s.pick(len(rows))
	switch row := rows[i]; s.pick(5) {
	case 0:
		s.truth.rows = slices.Delete(rows, i, i+1)
		return give(fmt.Sprintf("t[%d]", row["k"]), nil)
	case 1:
		s.seen["rows moved"]++
		slices.Reverse(rows)
		return give("t", rows)
	case 2:
		s.truth.fields["rate"]++
		return give("rate", s.truth.fields["rate"])
	default:
		column := []string{"a", "b"}[s.pick(2)]
		row[column] = (row[column] + 1 + s.pick(2)) % 3
		return give(fmt.Sprintf("t[%d].%s", row["k"], column), row[column])
	}
}

// recover applies some plan for the oldest open incident.
func (s *rowSiege) recover() {
	in := s.c.Incidents.Open[0]
	diagnosis := s.c.Diagnose(in, big.NewRat(1, 1))
	s.c.Advise(in, diagnosis.Candidates, nil)
	req, was := retry, s.truth.clone()
	captures := s.c.Standing("capture")
	switch choice := s.pick(6); {
	case in.ByServer:
		// Only the engine knows its arguments, and the order of a running total.
		if j := s.model.jobs[in.Step.Node()]; !s.model.underEngine || (!j.byArguments && !j.Sequential) {
			s.t.Fatalf("the server opened an incident: %s", in.Reason)
		}
		s.seen[in.Code]++
		req = rollback(s.c.ExecutionOf(in.Step))
	case choice < 2 && len(captures) > 0:
		for range 1 + s.pick(2) {
			s.changeTruth()
		}
		req = rollback(captures[0])
	case choice < 4 && len(captures) > 0:
		req = casefile.PlanRequest{Remedy: recovery.Correct, Fields: s.changeTruth()}
	case choice == 4 && len(diagnosis.Candidates) > 0:
		req = rollback(s.c.Executions[diagnosis.Candidates[s.pick(len(diagnosis.Candidates))].Execution.Number-1])
	}
	if req.Undo = recovery.Now; s.c.Kept.MaySetAside() && s.pick(3) > 0 {
		req.Undo = recovery.IfChanged
	}
	plan, err := s.c.Propose(in.Number, req)
	if req.Remedy == recovery.Correct && !s.correctsCapture(plan, err) {
		s.truth = was
		plan, err = s.c.Propose(in.Number, retry)
	}
	ok(s.t, err)
	s.seen[string(plan.Remedy)]++
	must(s.c.Approve(plan.Number, casefile.Approval{}))(s.t)
}

// correctsCapture is false if a later activity has said which rows there are, so that the correction would be of that.
func (s *rowSiege) correctsCapture(plan *casefile.Plan, err error) bool {
	if !slices.ContainsFunc(slices.Collect(maps.Values(s.model.jobs)), func(j *job) bool { return j.listsRows() && j.Key != "capture" }) {
		ok(s.t, err)
		return true
	}
	if err != nil && problem.From(err) == nil {
		s.t.Fatalf("%v", err)
	}
	return err == nil && plan.Writers["rate"] != 0
}
