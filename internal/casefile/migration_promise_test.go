package casefile_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/engine"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/internal/processtest"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// TestPromiseOfMigration edits a random process at random, up to three times, and moves a case to each version at a random
// moment, among failures and rollbacks. In the end nothing may tell it from a case that began on the last version.
func TestPromiseOfMigration(t *testing.T) {
	common := []string{
		"guard", "new activity", "activity gone", "reads", "redo", "new field", "field gone", "new rule", "rename",
		"completed case", "work set aside", "moved again in a recovery", "running work goes on", "nothing to redo",
	}
	for name, tc := range map[string]struct {
		processtest.Options
		mustSee []string
	}{
		"rules":    {processtest.Options{Rules: true}, []string{"activity moved", "rule gone", "rule changed", "running work interrupted"}},
		"effects":  {processtest.Options{Irreversible: true, Compensates: true}, []string{"not feasible", "irreversible work returned"}},
		"no flows": {processtest.Options{NoFlows: true}, nil},
		"signals":  {processtest.Options{Outside: true, GuardsOnly: true}, []string{"write worked out again"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			seen := map[string]int{}
			rapid.Check(t, func(t *rapid.T) { migrateAtRandom(t, tc.Options, seen) })
			for _, what := range slices.Concat(common, tc.mustSee) {
				if seen[what] == 0 && !t.Failed() {
					t.Errorf("this never happened: %s", what)
				}
			}
			t.Log(seen)
		})
	}
}

func migrateAtRandom(t *rapid.T, options processtest.Options, seen map[string]int) {
	world := processtest.Draw(t, options)
	revisions := []processtest.Revision{world.FirstRevision()}
	for range rapid.IntRange(1, 3).Draw(t, "versions") {
		revisions = append(revisions, processtest.Revise(t, revisions[len(revisions)-1], options.Outside))
	}
	moved := newOffice(t, world, revisions, seen)
	defer moved.logIfFailed()
	moved.trouble = rapid.IntRange(0, 3).Draw(t, "trouble")
	moved.work()
	if moved.happens(4) { // it takes as long as the work
		checkEventsFoldBack(t, moved.c, moved.events())
	}

	clean := newOffice(t, world, revisions[len(revisions)-1:], map[string]int{})
	clean.work()
	same(t, "the status", moved.c.Status(), casefile.Completed)
	same(t, "the document", moved.c.Run.Document().Whole(), clean.c.Run.Document().Whole())
	same(t, "the executions that stand", moved.calls(), clean.calls())
	same(t, "the effects that stand", moved.standingEffects(), clean.standingEffects())
}

// office works on one case until it has completed on the last of some revisions.
type office struct {
	siege

	revisions []processtest.Revision
	// standing are the effects in the world, by execution.
	standing map[int]processtest.Call
	// signalled are the stations at which the signals have come.
	signalled map[string]bool
}

func newOffice(t *rapid.T, world *processtest.World, revisions []processtest.Revision, seen map[string]int) *office {
	o := &office{siege: siege{t: t, world: world, seen: seen}, revisions: revisions, standing: map[int]processtest.Call{}, signalled: map[string]bool{}}
	o.c = begin(t, compile(t, revisions[0].Definition), revisions[0].Start.JSON())
	o.c.Definitions.Catalog = catalogOf(t, revisions)
	return o
}

func catalogOf(t *rapid.T, revisions []processtest.Revision) casefile.Catalog {
	var processes []*process.Process
	for _, r := range revisions {
		processes = append(processes, must(process.Compile(r.Definition))(t))
	}
	return func(_ string, version int) (*process.Process, error) { return processes[version-1], nil }
}

func (o *office) work() {
	for range maxMoves {
		moves := o.nextMoves()
		o.wrong = slices.DeleteFunc(o.wrong, func(n int) bool { return !o.execution(n).InTrace() })
		switch isBehind := o.c.DefinitionVersion < len(o.revisions); {
		case isBehind && !o.hasFinding() && (len(moves) == 0 || o.happens(12)):
			o.migrate()
		case len(o.wrong) > 0 && len(o.c.Incidents.Open) == 0 && (len(moves) == 0 || o.happens(12)):
			o.apply(must(o.c.Report(casefile.Report{Reason: "doubt"}))(o.t), rollback(o.execution(o.wrong[0])))
		case len(moves) == 0:
			return
		default:
			pick(&o.siege, moves)()
		}
		ok(o.t, o.c.Validate())
	}
	o.t.Fatal("the case does not end")
}

func (o *office) hasFinding() bool {
	return slices.ContainsFunc(o.c.Incidents.Open, func(in *casefile.Incident) bool { return !in.IsAbort() })
}

// nextMoves always takes the last flow of a gateway with no guards.
func (o *office) nextMoves() (moves []func()) {
	c := o.c
	isShunned := func(choice enact.Choice) bool {
		out := c.Process.Node(choice.Gateway).Out
		return choice.Flow != out[len(out)-1].Key
	}
	offers, choices := c.Offers()
	for _, offer := range offers {
		if !slices.ContainsFunc(offer.Via, isShunned) {
			moves = append(moves, func() { o.start(offer.Activity) })
		}
	}
	for _, choice := range slices.DeleteFunc(choices, isShunned) {
		moves = append(moves, func() { ok(o.t, c.Choose(choice.Gateway, choice.To)) })
	}
	for _, s := range c.Run.Running() {
		moves = append(moves, func() { o.finish(c.ExecutionOf(s)) })
	}
	for _, in := range c.Incidents.Open {
		moves = append(moves, func() { o.mend(in) })
	}
	if len(c.Queue) > 0 {
		moves = append(moves, o.compensate)
	}
	return moves
}

func (o *office) start(activity string) {
	must(o.c.Start(activity))(o.t)
	station := processtest.Original(activity)
	for _, source := range o.world.Sources {
		if source.Station == station && source.Kind == processtest.Signal && !o.signalled[station] {
			rules.Of(o.c).Signal(source.Key, source.Key, `{"n": 1}`)
		}
	}
	o.signalled[station] = true
}

// callOf leaves out the start values that an execution was only shown.
func (o *office) callOf(e *casefile.Execution) (processtest.Call, processtest.Doc) {
	inputs := processtest.DocOf(e.Inputs.Only(e.Activity().Reads))
	return processtest.CallIn(e.Node(), inputs), inputs
}

func (o *office) finish(e *casefile.Execution) {
	if o.goesWrong(12) {
		must(o.c.Abort(e.Number, casefile.Report{Reason: "failed"}))(o.t)
		return
	}
	call, inputs := o.callOf(e)
	outputs := processtest.PerformIn(e.Activity(), inputs)
	if e.Node()[0] == 'a' && o.spoil(e.Node(), outputs) {
		o.wrong = append(o.wrong, e.Number)
	}
	ok(o.t, o.c.Commit(e.Number, outputs.JSON()))
	if len(e.Compensates) > 0 {
		delete(o.standing, e.Compensates[0].Number)
	} else if e.Activity().HasEffect() {
		o.standing[e.Number] = call
	}
}

func (o *office) compensate() {
	e := o.c.Queue[0]
	if _, stands := o.standing[e.Number]; !stands {
		o.t.Fatalf("execution %d is to be compensated, but has no effect that stands", e.Number)
	}
	for n := range o.standing {
		other := o.execution(n)
		for field := range other.Inputs {
			if other.Source(field) == e.Step && other.Activity().Effect == process.Compensable {
				o.t.Fatalf("execution %d is compensated, although execution %d was built on it and stands", e.Number, n)
			}
		}
	}
	delete(o.standing, e.Number)
	ok(o.t, o.c.Compensate(e.Number, casefile.Done, ""))
}

func (o *office) mend(in *casefile.Incident) {
	if in.IsAbort() {
		o.apply(in, retry)
		return
	}
	if !in.Step.IsIrreversible() {
		o.t.Fatalf("the incident %s is about work that the server could have undone: %s", in.Code, in.Reason)
	}
	o.seen["irreversible work returned"]++
	o.apply(in, rollback(o.c.ExecutionOf(in.Step)))
}

// apply gives up the irreversible effects that a plan undoes, if it has said so.
func (o *office) apply(in *casefile.Incident, req casefile.PlanRequest) *casefile.Plan {
	req.Undo = recovery.IfChanged
	plan := must(o.c.Propose(in.Number, req))(o.t)
	queued := len(o.c.Queue)
	must(o.c.Approve(plan.Number, casefile.Approval{Note: "seen", AcceptIrreversible: true}))(o.t)
	o.checkApprovalIsAsPreviewed(plan, queued)
	for _, row := range plan.Undo {
		if row.Irreversible && !plan.Feasible {
			delete(o.standing, row.Execution)
		}
	}
	return plan
}

func (o *office) migrate() {
	c, next := o.c, o.revisions[o.c.DefinitionVersion]
	isAtRest := len(c.Run.Unreached())+len(c.Run.Failed()) == 0
	o.sawIf(c.Ending.Completed, "completed case")
	o.sawIf(!isAtRest && c.DefinitionVersion > 1, "moved again in a recovery")
	plan := o.apply(must(c.Report(casefile.Report{Reason: "new version"}))(o.t), casefile.PlanRequest{
		Remedy: recovery.Migrate, DefinitionVersion: c.DefinitionVersion + 1, Rename: next.Rename, Redo: next.Redo, Fields: next.Given.JSON(),
	})
	for _, edit := range next.Edits {
		o.seen[edit]++
	}
	o.sawIf(len(plan.IfChanged) > 0, "work set aside")
	o.sawIf(len(c.Run.Running()) > 0, "running work goes on")
	interrupts := slices.ContainsFunc(plan.Redo, func(row casefile.PlanRow) bool { return row.Interrupted })
	o.sawIf(interrupts, "running work interrupted")
	o.sawIf(!plan.Feasible, "not feasible")
	o.sawIf(len(plan.Reworked) > 0, "write worked out again")
	if isAtRest && !interrupts && slices.Equal(next.Edits, []string{"rename"}) {
		same(o.t, "what renames alone put in question", len(plan.Undo)+len(plan.Redo)+len(plan.IfChanged)+len(plan.Changes), 0)
		o.seen["nothing to redo"]++
	}
}

func (o *office) calls() map[processtest.Call]int {
	calls := map[processtest.Call]int{}
	for _, e := range o.c.Executions {
		if call, _ := o.callOf(e); e.InTrace() {
			calls[call]++
		}
	}
	return calls
}

func (o *office) standingEffects() map[processtest.Call]int {
	effects := map[processtest.Call]int{}
	for n, call := range o.standing {
		same(o.t, fmt.Sprint("whether execution ", n, ", whose effect stands, is in the trace"), o.execution(n).InTrace(), true)
		effects[call]++
	}
	return effects
}

func (o *office) logIfFailed() {
	if !o.t.Failed() {
		return
	}
	for _, r := range o.revisions {
		o.t.Logf("%s", must(json.Marshal(r))(o.t))
	}
	o.siege.logIfFailed()
}

// TestAnEngineThatMigratesLosesNothing has an engine move its instance to a random edit at a random moment.
// The document and the work stay as they are, and a correction still reaches whatever had read the value.
func TestAnEngineThatMigratesLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		world := processtest.Draw(t, processtest.Options{Compensates: true})
		next := processtest.Revise(t, world.FirstRevision(), false)
		c := follow(t, compile(t, world.Definition))
		c.Definitions.Catalog = catalogOf(t, []processtest.Revision{world.FirstRevision(), next})
		say := func(event engine.Event, values processtest.Doc) {
			must(engine.Of(c).Receive(event, values.JSON(), ""))(t)
			ok(t, c.Validate())
		}
		say(engine.Event{Type: engine.CaseStarted}, world.Start)
		left := rapid.IntRange(0, 30).Draw(t, "executions")
		world.Enact(world.Start, func() bool { return false }, func(activity string, inputs processtest.Doc) (processtest.Doc, bool) {
			outputs := world.Perform(activity, inputs)
			if left--; left < 0 {
				say(engine.Event{Type: engine.ActivityStarted, Activity: activity}, nil)
			} else {
				say(engine.Event{Type: engine.ActivityCommitted, Activity: activity}, outputs)
			}
			return outputs, left >= 0
		})
		before := processtest.DocOf(c.Run.Document().Stored())
		field := rapid.SampledFrom(world.Data).Draw(t, "field")
		var readers []int
		for _, e := range c.Executions {
			if writer := c.Run.Document().LastWriter(field); slices.Contains(world.Reads(e.Node()), field) && e.Source(field) == writer {
				readers = append(readers, e.Number)
			}
		}

		say(engine.Event{Type: engine.CaseMigrated, DefinitionVersion: 2}, nil)
		same(t, "the version", c.DefinitionVersion, 2)
		same(t, "whether the document is as it was", maps.Equal(processtest.DocOf(c.Run.Document().Stored()), before), true)
		same(t, "whether any work has left", slices.ContainsFunc(c.Executions, func(e *casefile.Execution) bool { return !e.InTrace() }), false)
		checkLogFoldsBack(t, c)

		in := must(c.Report(casefile.Report{Reason: "doubt"}))(t)
		plan, err := c.Preview(in.Number, correct(field+"=7"))
		for _, n := range readers {
			if err == nil && !slices.ContainsFunc(plan.Redo, func(row casefile.PlanRow) bool { return row.Execution == n }) {
				t.Fatalf("a correction of %s misses execution %d", field, n)
			}
		}
	})
}
