package casefile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// hookCommitted records that an activity ended with outputs. It need not have been reported as started.
func (c *Case) hookCommitted(h Hook, outputs versioning.Values) (Reply, error) {
	if e := c.skippedAttempt(h); e != nil {
		return c.commitSkipped(e, outputs)
	}
	e, reply, err := c.endOf(h, outputs)
	switch {
	case err != nil || e == nil:
		return reply, err
	case e.State != process.Started:
		return c.commitOvertaken(e, outputs), nil
	}
	c.reportReads(e, h.Reads)
	for _, broken := range []error{c.checkEnsure(e.Step, outputs), c.checkSeparation(e.Node(), c.stamp.OnBehalfOf)} {
		if broken != nil {
			c.deviate(e, "%v", broken)
		}
	}
	c.emit(&activityCommitted{e.about()}, Payload{Values: outputs})
	if declared := e.Activity().Writes; declared != nil {
		c.deviateFrom(e, "wrote", outputs.Keys(), declared)
	}
	return Reply{Execution: e}, nil
}

// hookAborted records that an activity failed. Unless the engine will retry it, that opens an incident.
func (c *Case) hookAborted(h Hook, reason string) (Reply, error) {
	known := c.byEngineID[h.Execution]
	if i := slices.IndexFunc(c.Open, func(in *Incident) bool { return known != nil && in.Step == known.Step }); i >= 0 && known.State == process.Aborted {
		return Reply{Execution: known, Incident: c.Open[i], Note: "That execution has already aborted."}, nil
	}
	e, reply, err := c.endOf(h, nil)
	if err != nil || e == nil {
		return reply, err
	}
	report := Report{Reason: cmp.Or(reason, "The engine gave no reason."), Code: h.Code, Suspects: h.Suspects, EffectUnknown: h.EffectUnknown}
	if e.State == process.Started {
		if c.reportReads(e, h.Reads); h.WillRetry {
			c.emit(&activityAborted{about: e.about(), EffectUnknown: h.EffectUnknown, Code: h.Code, WillRetry: true}, Payload{Note: reason})
			return Reply{Execution: e}, nil
		}
	}
	return Reply{Execution: e, Incident: c.abort(e, report)}, nil
}

// endOf returns the execution that a commit or an abort ends, having started
// it if need be. It is not started if it ends late, and nil if the hook changes nothing.
func (c *Case) endOf(h Hook, outputs versioning.Values) (*Execution, Reply, error) {
	known, acted := c.byEngineID[h.Execution], h.Type == HookCommitted || h.EffectUnknown
	unchanged := func(e *Execution, why string) (*Execution, Reply, error) {
		return nil, Reply{Execution: e, Note: why}, nil
	}
	if known != nil && known.Node() != h.Activity {
		return nil, Reply{}, problem.InField(problem.InvalidRequest, "execution", "The execution %q is one of %s, not of %q.", h.Execution, known.Title(), h.Activity)
	}
	// The attempts at one effect end together: whichever commits, it has happened once.
	for known != nil && known.retry != nil && h.Type == HookCommitted {
		if known = known.retry; known.State == process.Started {
			return known, Reply{}, nil
		}
	}
	if known == nil {
		c.noticeRestart(h.Activity)
	}
	if e := c.runningFor(h); e != nil && (known == nil || known == e) {
		return e, Reply{}, nil
	}
	switch overtaken := c.isFromOldRun(h, known); {
	case known != nil && acted && (known.mayEndLate() || (overtaken && known.leftOpen())):
		return known, Reply{}, nil
	case known != nil && (known.State != process.Aborted || overtaken || known.retry != nil):
		return unchanged(known, fmt.Sprintf("That execution is already %s.", known.State))
	case overtaken && !acted:
		return unchanged(nil, "It belongs to the run that a plan has overtaken.")
	}
	if err := c.roomForExecution(); err != nil {
		return nil, Reply{}, err
	}
	if c.isFromOldRun(h, known) {
		c.emit(&activityOvertaken{about{len(c.Executions) + 1, h.Activity}, h.Execution}, Payload{})
		e, err := c.Execution(len(c.Executions))
		return e, Reply{}, err
	}

	kept, placed := c.locate(h.Activity, hurried)
	if kept == nil {
		return c.startForEngine(h, placed), Reply{}, c.fault
	}
	if c.replay(kept, ""); kept.State == process.Started {
		return kept, Reply{}, nil
	}
	// The engine ran kept work without asking. If that made no difference, it is as good as a replay.
	if h.Type == HookCommitted && !kept.Activity().HasEffect() && len(versioning.Diff(kept.Writes(), outputs)) == 0 {
		return unchanged(kept, "It repeats a kept execution, with the same result.")
	}
	e, err := c.start(&activityStarted{
		about: about{len(c.Executions) + 1, h.Activity}, EngineID: h.Execution, ByEngine: true, Stray: true, Repeats: kept.Number,
	})
	if err != nil {
		return nil, Reply{}, err
	}
	if c.deviate(e, "%s was kept, but the engine ran it again.", e.Title()); kept.Activity().HasEffect() && acted {
		c.openIncident(kept.Step, codeRepeated, nil, fmt.Sprintf("%s was kept, but the engine ran it again, so its effect may stand twice.", e.Title()))
	}
	return e, Reply{}, nil
}

func (c *Case) reportReads(e *Execution, reads []string) {
	if reads == nil {
		return
	}
	declared := e.Activity().Reads
	if declared == nil || c.deviateFrom(e, "read", reads, c.Process.Schema().WithInputs(declared)) {
		c.emit(&readsReported{e.about(), reads}, Payload{})
	}
}

// deviateFrom notes the fields that an execution used and its activity does not declare, if there are any.
func (c *Case) deviateFrom(e *Execution, verb string, used, declared []string) bool {
	beyond := slices.DeleteFunc(slices.Clone(used), func(field string) bool { return slices.Contains(declared, field) })
	if len(beyond) > 0 {
		c.deviate(e, "%s %s %q, which it does not declare.", e.Title(), verb, beyond)
	}
	return len(beyond) > 0
}

// hookCompensated settles a compensation that was asked for, in whatever order
// the engine did them, or records that the engine undid an effect of its own accord.
func (c *Case) hookCompensated(h Hook, note string) (Reply, error) {
	e := c.byEngineID[h.Execution]
	if n, err := strconv.Atoi(h.Execution); e == nil && err == nil {
		e, _ = c.Execution(n) // one that a person started here has only our number
	}
	switch result := cmp.Or(h.Result, Done); {
	case e == nil:
		return Reply{}, problem.InField(problem.NotFound, "execution", "This case has no execution %q.", h.Execution)
	case slices.Contains(c.Queue, e):
		c.emit(&compensationReported{e.about(), result}, Payload{Note: note})
	case e.InTrace() && e.Acted && !e.Compensated && result == Done:
		kept := e.replay == awaited || (e.replay == offered && c.recovery != nil)
		if c.emit(&effectUndone{e.about()}, Payload{Note: note}); kept {
			c.openIncident(e.Step, codeCompensated, nil, fmt.Sprintf("%s was kept, but the engine has since undone its effect.", e.Title()))
		}
	default:
		return Reply{Execution: e, Note: "It has no effect that is waiting to be undone."}, nil
	}
	return Reply{Execution: e}, nil
}

type readsReported struct {
	about
	Reads []string `json:"reads"`
}

func (*readsReported) Type() string { return "activity.read" }

func (f *readsReported) apply(c *Case, _ Event) error {
	x, err := c.running(f.Execution)
	if err == nil {
		c.Run.ReportReads(x.Step, f.Reads)
	}
	return err
}

// activityOvertaken records an execution of the old run that was first heard of after the plan.
type activityOvertaken struct {
	about
	EngineID string `json:"engine_execution,omitempty"`
}

func (*activityOvertaken) Type() string { return "activity.overtaken" }

func (f *activityOvertaken) apply(c *Case, e Event) error {
	x := &Execution{
		Step: c.Run.StartCancelled(f.Activity), Assignee: e.OnBehalfOf, StartedAt: e.OccurredAt, EndedAt: e.OccurredAt,
		SentBackBy: c.applied, SentBackFor: "It belonged to the run that had been overtaken.", effect: f.Execution,
	}
	c.Executions = append(c.Executions, x)
	c.name(x, f.EngineID)
	return nil
}

type effectUndone struct{ about }

func (*effectUndone) Type() string { return "activity.compensated" }

func (f *effectUndone) apply(c *Case, _ Event) error {
	x, err := c.Execution(f.Execution)
	if err == nil {
		c.Run.RecordUndoing(x.Step)
		c.noteChange("the engine compensated " + x.Title())
	}
	return err
}
