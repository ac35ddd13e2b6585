package casefile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// TestPromiseWithTables breaks and recovers random processes over a table, whose rows are changed, added, removed and
// reordered on the way. In the end the document, the work that stands and its effects must be a clean run's.
func TestPromiseWithTables(t *testing.T) {
	besiegeRows(t, false, "row in a later round", "row released", "row stood", "row gone", "rows moved", "no more undone than had to be")
}

// TestPromiseWithShuffledInstances has an engine run the rows, in another order each time.
func TestPromiseWithShuffledInstances(t *testing.T) {
	besiegeRows(t, true, "instance reused", "instance retried", "row stood", "row gone", "rows moved", "other arguments",
		string(casefile.InputsChanged), string(casefile.NotReached))
}

func besiegeRows(t *testing.T, underEngine bool, mustSee ...string) {
	seen := map[string]int{}
	rapid.Check(t, func(t *rapid.T) {
		m := drawTableModel(t, underEngine)
		s := &rowSiege{t: t, model: m, seen: seen, effects: map[int]call{}, faults: rapid.IntRange(1, 4).Draw(t, "faults")}
		defer s.logIfFailed()
		s.truth = sheet{fields: map[string]int{"rate": 1}, rows: []map[string]int{}}
		for range rapid.IntRange(0, 4).Draw(t, "rows") {
			s.addRow()
		}
		if underEngine {
			s.c = follow(t, compile(t, m.def))
			s.workAsEngine()
		} else {
			s.c = begin(t, compile(t, m.def), nil)
			s.workAsClerks()
		}
		s.checkOutcome()
	})
	for _, what := range append(mustSee, "rollback", "correct", "retry") {
		if seen[what] == 0 && !t.Failed() {
			t.Errorf("this never happened: %s", what)
		}
	}
	t.Log(seen)
}

// rowSiege is one case of a [tableModel].
type rowSiege struct {
	t     *rapid.T
	model *tableModel
	c     *casefile.Case
	seen  map[string]int
	log   []casefile.Event

	// truth is what capture answers from now on.
	truth   sheet
	lastKey int
	effects map[int]call // by execution
	faults  int          // that are yet to happen
	// offered follows the rows on offer as the worklist does: by what has changed.
	offered map[string]enact.RowsOnOffer
	tasks   map[enact.Work]bool
}

func (s *rowSiege) pick(n int) int { return rapid.IntRange(0, n-1).Draw(s.t, "pick") }

func (s *rowSiege) fails(oneIn int) bool {
	if s.faults == 0 || s.pick(oneIn) != oneIn-1 {
		return false
	}
	s.faults--
	return true
}

func (s *rowSiege) events() []casefile.Event {
	s.log = append(s.log, must(s.c.Log.Take())(s.t)...)
	return s.log
}

func (s *rowSiege) logIfFailed() {
	if !s.t.Failed() || s.c == nil {
		return
	}
	s.t.Log(asJSON(s.model.def.Activities), asJSON(s.model.def.Flows))
	events, _ := s.c.Log.Take()
	for _, e := range append(s.log, events...) {
		fact, payload, _ := codec.Encode(e)
		s.t.Log(e.Fact.Type(), fact, payload)
	}
}

func (s *rowSiege) callOf(e *casefile.Execution) call {
	if s.model.jobs[e.Node()].byArguments {
		return call{e.Node(), e.Item(), e.Arguments.String()}
	}
	return call{e.Node(), e.Item(), nested(s.c.Process, e.Inputs)}
}

func (s *rowSiege) act(e *casefile.Execution) {
	if e.Activity().HasEffect() {
		s.effects[e.Number] = s.callOf(e)
	}
}

func (s *rowSiege) compensate() {
	e := s.c.Queue[0]
	if _, stands := s.effects[e.Number]; !stands {
		s.t.Fatalf("execution %d is to be compensated, but has no effect that stands", e.Number)
	}
	delete(s.effects, e.Number)
	ok(s.t, s.c.Compensate(e.Number, casefile.Done, ""))
}

func (s *rowSiege) workAsClerks() {
	s.offered, s.tasks = map[string]enact.RowsOnOffer{}, map[enact.Work]bool{}
	var interrupted []*casefile.Execution
	for range 2000 {
		ok(s.t, s.c.Validate())
		ready, running := s.ready(), s.c.Run.Running()
		switch {
		case s.c.Status() == casefile.Completed && s.faults == 0:
			return
		case len(s.c.Incidents.Open) > 0 && (len(running) == 0 || s.pick(2) == 0):
			s.recover()
			for _, step := range running {
				interrupted = append(interrupted, s.c.ExecutionOf(step))
			}
		case s.c.Status() == casefile.Completed && s.fails(1), len(s.c.Incidents.Open) == 0 && s.fails(25):
			s.report()
		case len(interrupted) > 0:
			if e := interrupted[0]; e.MayEndLate() && s.pick(2) == 0 {
				s.commit(e)
			}
			interrupted = interrupted[1:]
		case len(s.c.Queue) > 0 && (len(running) == 0 || s.pick(2) == 0):
			s.compensate()
		case len(ready) > 0 && (len(running) == 0 || s.pick(2) == 0):
			w := ready[s.pick(len(ready))]
			if e := must(s.c.StartFor(w.Activity, w.Item))(s.t); w.Item != "" && e.Place().Scope != nil {
				s.seen["row in a later round"]++
			}
		case len(running) > 0:
			s.end(s.c.ExecutionOf(running[s.pick(len(running))]))
		default:
			s.t.Fatalf("the case is %s, and nobody can do anything", s.c.Status())
		}
	}
	s.t.Fatalf("the case does not end")
}

// ready returns the work that can start. The rows among it must be those that following the changes leads to.
func (s *rowSiege) ready() (ready []enact.Work) {
	now := map[string]enact.RowsOnOffer{}
	offers, _ := s.c.Offers()
	if s.c.Status() == casefile.Active {
		for _, offer := range s.c.Run.Items().OnOffer() {
			now[offer.Activity] = offer
		}
	}
	for activity := range s.model.jobs {
		added, dropped := now[activity].Since(s.offered[activity])
		for _, row := range dropped {
			delete(s.tasks, enact.Work{Activity: activity, Item: row.Item})
		}
		for _, row := range added {
			s.tasks[enact.Work{Activity: activity, Item: row.Item}] = true
		}
	}
	s.offered = now
	rows := map[enact.Work]bool{}
	for _, offer := range offers {
		if s.model.jobs[offer.Activity].ForEach == "" {
			ready = append(ready, enact.Work{Activity: offer.Activity})
		}
		for key := range s.lastKey + 1 {
			if w := (enact.Work{Activity: offer.Activity, Item: strconv.Itoa(key)}); s.c.Run.Items().IsReady(w) {
				ready, rows[w] = append(ready, w), true
			}
		}
	}
	same(s.t, "the rows on the worklist", s.tasks, rows)
	return ready
}

func (s *rowSiege) end(e *casefile.Execution) {
	switch {
	case s.fails(20):
		must(s.c.Abort(e.Number, casefile.Report{Reason: "failed"}))(s.t)
	case e.Item() != "" && s.pick(15) == 14:
		s.seen["row released"]++
		ok(s.t, s.c.Release(e.Number))
	default:
		s.commit(e)
	}
}

func (s *rowSiege) commit(e *casefile.Execution) {
	s.act(e)
	ok(s.t, s.c.Commit(e.Number, answer(s.model.jobs[e.Node()], s.callOf(e).inputs, s.truth)))
}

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

func (s *rowSiege) checkOutcome() {
	document, calls := s.model.cleanRun(s.truth)
	same(s.t, "the document", nested(s.c.Process, s.c.Run.Document().Whole()), document)
	for _, stored := range s.c.Versions.History.From(s.c.Versions.History.Len()) {
		same(s.t, "the last version", nested(s.c.Process, s.c.Process.Schema().Derive(stored)), document)
	}
	standing, effects, owed := map[call]int{}, map[call]int{}, map[call]int{}
	for _, e := range s.c.Executions {
		if e.InTrace() {
			standing[s.callOf(e)]++
		}
	}
	for _, made := range s.effects {
		effects[made]++
	}
	for made, times := range calls {
		if s.model.jobs[made.activity].Effect == process.Compensable {
			owed[made] = times
		}
	}
	same(s.t, "the executions that stand", standing, calls)
	same(s.t, "the effects that stand", effects, owed)
	s.checkEconomy(calls)
	checkEventsFoldBack(s.t, s.c, s.events())
}

// checkEconomy holds a single plan with if_changed to undoing nothing that a clean run has, but for its point.
func (s *rowSiege) checkEconomy(calls map[call]int) {
	for _, plan := range s.c.Plans.All {
		if plan.Course == nil {
			continue
		}
		for i, row := range plan.IfChanged {
			if j := plan.Course.Judgements[i]; row.Item != "" && j.Verdict == casefile.Stands {
				s.seen["row stood"]++
			} else if row.Item != "" && len(j.Changes) == 0 {
				s.seen["row gone"]++
			}
		}
	}
	plans, m := s.c.Plans.All, s.model
	if len(plans) != 1 || m.hasEffects || m.hasLoop {
		return
	}
	if plans[0].Timing != recovery.IfChanged {
		s.checkOtherRowsAreKept(plans[0])
		return
	}
	s.seen["no more undone than had to be"]++
	for _, e := range s.c.Executions {
		sharesField := m.jobs[e.Node()].Sequential || (m.underEngine && m.hasRule) // so that the order of the rows counts
		if e.State == recovery.Undone && e.Number != plans[0].Point && calls[s.callOf(e)] > 0 && !sharesField {
			s.t.Fatalf("execution %d was undone, although a clean run has it: %s", e.Number, e.SentBackFor)
		}
	}
}

// checkOtherRowsAreKept holds a correction of one row to sparing the other rows of a first job that reads nothing else.
func (s *rowSiege) checkOtherRowsAreKept(plan *casefile.Plan) {
	first := s.model.body.parts[1].job
	isShared := func(name string) bool { return !strings.HasPrefix(name, "t.") }
	if plan.Remedy != recovery.Correct || first == nil || slices.ContainsFunc(first.Reads, isShared) || plan.Writers["rate"] != 0 {
		return
	}
	for _, row := range plan.Redo {
		isCorrected := func(key string) bool { return strings.HasPrefix(key, "t["+row.Item+"]") }
		hasFailed := s.c.Executions[row.Execution-1].State == recovery.Aborted
		if row.Activity == first.Key && row.Item != "" && !hasFailed && !slices.ContainsFunc(plan.Fields.Keys(), isCorrected) {
			s.t.Fatalf("execution %d is redone for another row's sake: %s", row.Execution, row.Reason)
		}
	}
}

// workAsEngine runs the model from its beginning, again after each plan, and asks before every job.
func (s *rowSiege) workAsEngine() {
	s.tell(engine.Event{Type: engine.CaseStarted, IfChanged: s.pick(3) > 0}, nil)
	for range 200 {
		run := modelRun{sheet: sheet{fields: map[string]int{}}, pick: s.pick, perform: s.ask}
		if run.through(s.model.body) {
			s.tell(engine.Event{Type: engine.CaseCompleted}, nil)
		}
		for s.c.Recovery == nil || len(s.c.Incidents.Open)+len(s.c.Queue) > 0 {
			switch {
			case len(s.c.Incidents.Open) > 0:
				s.recover()
			case len(s.c.Queue) > 0:
				s.compensate()
			case s.c.Status() != casefile.Completed:
				s.t.Fatalf("the engine has stopped, and the case is %s", s.c.Status())
			case s.fails(1):
				s.report()
			default:
				return
			}
		}
		s.tell(engine.Event{Type: engine.CaseResumed, Replays: engine.ReplaysAll}, nil)
	}
	s.t.Fatalf("the case does not end")
}

func (s *rowSiege) tell(event engine.Event, outputs casefile.Input) engine.Reply {
	reply := must(engine.Of(s.c).Receive(event, outputs, "failed"))(s.t)[0]
	ok(s.t, s.c.Validate())
	if len(reply.Deviations) > 0 {
		s.t.Fatalf("the engine is said to have strayed: %v", reply.Deviations)
	}
	return reply
}

// ask returns the outputs of a job, or nil if the run cannot go on.
func (s *rowSiege) ask(j *job, item, inputs string) casefile.Input {
	event := engine.Event{Type: engine.ActivityStarted, Activity: j.Key, Item: item, Execution: fmt.Sprint("run-", s.c.Log.Seq())}
	if j.byArguments {
		event.Arguments = inputs
	}
	reply := s.tell(event, nil)
	for ; reply.Action == engine.Wait && s.c.Status() == casefile.Compensating; reply = s.tell(event, nil) {
		if j.byArguments {
			s.seen["other arguments"]++
		}
		s.compensate()
	}
	if reply.Action == engine.Wait {
		return nil
	}
	same(s.t, "the work that is answered", s.callOf(reply.Execution), call{j.Key, item, inputs})
	outputs := casefile.Input{}
	if reply.Action == engine.Reuse {
		s.seen["instance reused"]++
		ok(s.t, json.Unmarshal([]byte(nested(s.c.Process, reply.Values)), &outputs))
		return outputs
	}
	event.Type = engine.ActivityAborted
	if event.WillRetry = s.pick(20) == 19; event.WillRetry {
		s.seen["instance retried"]++
		s.tell(event, nil)
		outputs = s.ask(j, item, inputs)
		same(s.t, "the attempt that follows", reply.Execution.NextAttempt != nil, true)
		return outputs
	} else if s.fails(20) {
		s.tell(event, nil)
		return nil
	}
	event.Type, outputs = engine.ActivityCommitted, answer(j, inputs, s.truth)
	s.act(reply.Execution)
	s.tell(event, outputs)
	return outputs
}
