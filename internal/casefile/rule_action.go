package casefile

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Notification is a rule's message to a role or a group.
type Notification struct {
	Rule, To, Message string
	At                time.Time
}

// carry does an order's actions in this case, through the commands that anyone else uses.
func (c *Case) carry(o *Order, own bool) (err error) {
	var in *Incident // the one that a recovery is for
	if own && o.Incident != 0 {
		in = c.Incidents[o.Incident-1]
	}
	for _, a := range o.Rule.Do {
		report := Report{Reason: cmp.Or(a.Reason, o.Rule.Description, fmt.Sprintf("The rule %q fired.", o.Rule.Key)), Code: a.Code, Suspects: a.Report}
		switch {
		case len(a.Set) > 0:
			err = c.setByRule(o, a, own)
		case own && o.Part == setsOnly:
		case a.Notify != "":
			var message string
			if message, err = o.text(a.Message); err == nil {
				c.emit(&notificationSent{o.Rule.Key, a.Notify}, Payload{Note: o.marked(cmp.Or(message, report.Reason))})
			}
		case a.StartCase != "":
			err = c.startCaseByRule(o, a)
		case a.Reassign != "":
			err = c.reassignByRule(o, a)
		case a.Abort != "":
			in, err = c.abortByRule(a.Abort, report)
		case a.Report != nil:
			in, err = c.Report(report)
		case a.Recover != "":
			err = c.recoverByRule(o, a, in, report)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// text evaluates an expression of the rule that gives text, if there is one.
func (o *Order) text(source string) (string, error) {
	if source == "" {
		return "", nil
	}
	v := o.Rule.Expression(source).Value(o.scope, versioning.Text)
	if v.IsNull() {
		return "", problem.New(problem.InvalidValue, "%s gives no text, perhaps because a field in it has no value.", source)
	}
	return v.String(), nil
}

// marked puts the mark of a guess into a message itself, so that it goes wherever the message does.
func (o *Order) marked(message string) string {
	if o.onGuess {
		return message + " (This rests on a provisional value.)"
	}
	return message
}

// values evaluates expressions of the rule as values for the fields of a schema.
func (o *Order) values(sources map[string]string, schema *versioning.Schema) (Input, error) {
	input := Input{}
	for key, source := range sources {
		field, _ := schema.Field(key)
		x := o.Rule.Expression(source)
		v := x.Value(o.scope, field.Type)
		if v.IsNull() { // one that does not fit is left for the field to refuse, in its own words
			v = x.Value(o.scope, versioning.JSON)
		}
		var err error
		if input[key], err = v.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return input, nil
}

func (c *Case) setByRule(o *Order, a process.Action, own bool) error {
	change := &fieldsChanged{By: fmt.Sprintf("the rule “%s”", o.Rule.Key), Reads: o.Rule.ReadsOfOther()}
	if own {
		// A rule that reopens the case itself keeps its write, which may be what stops it the next time.
		reopens := slices.ContainsFunc(o.Rule.Do, func(a process.Action) bool { return a.Recover != "" })
		change.Reads, change.Closing = o.Rule.Reads(), o.Rule.FollowsCompletion() && !reopens
		if o.Part == noSets {
			return nil
		}
	}
	if own && o.Cause != nil && o.Incident == 0 {
		if now := c.triggeredRule(o.Number); now == nil || now.Part == noSets { // the rule's own plan has overtaken it
			return nil
		}
		change.Cause = o.Cause
	}
	input, err := o.values(a.Set, c.Process.Schema())
	if err != nil {
		return err
	}
	var f faults
	values := c.values(input, nil, &f)
	if err := f.err(); err != nil {
		return err
	}
	return c.set(change, values)
}

// runningOf returns a started execution of the activity, or nil.
func (c *Case) runningOf(activity string) *Execution { return c.runningFor(Hook{Activity: activity}) }

// reassignByRule gives a task to a person. Someone else's execution is released,
// and a new one is started in their name, so its deadlines begin again.
func (c *Case) reassignByRule(o *Order, a process.Action) error {
	to, err := o.text(a.To)
	if err != nil {
		return err
	}
	var f faults
	if checkName("assignee", to, &f); f.err() != nil {
		return f.err()
	}
	if err := c.checkSeparation(a.Reassign, to); err != nil {
		return err
	}
	e := c.runningOf(a.Reassign)
	if e != nil && (e.EngineID != "" || c.Status() != Active || !e.Reached() || e.Floats()) {
		c.emit(&activityAssigned{e.about(), to}, Payload{})
		return nil
	} else if e != nil {
		if err := c.Release(e.Number); err != nil {
			return err
		}
	}
	_, err = c.startFor(a.Reassign, to, e == nil)
	return err
}

// abortByRule aborts a task, even if nobody has started it. One that is under
// way and has an effect may have had it.
func (c *Case) abortByRule(activity string, report Report) (*Incident, error) {
	e := c.runningOf(activity)
	if report.EffectUnknown = e != nil && e.Activity().HasEffect(); e == nil {
		var err error
		if e, err = c.startFor(activity, "", false); err != nil {
			return nil, err
		}
	}
	return c.Abort(e.Number, report)
}

// recoverByRule proposes a plan for the rule's incident, or else the oldest open
// abort, or else one that it reports. It approves only what needs no judgement,
// and so never dismisses a doubt that a person or the server has raised.
func (c *Case) recoverByRule(o *Order, a process.Action, in *Incident, report Report) (err error) {
	oldest := slices.IndexFunc(c.Open, func(in *Incident) bool {
		return in.Step != nil && in.Step.State == process.Aborted && in.Step.InTrace()
	})
	switch {
	case in != nil && !in.IsOpen(): // a rule before it, or a person, has seen to it
		return nil
	case in == nil && oldest >= 0:
		in = c.Open[oldest]
	case in == nil:
		if in, err = c.Report(report); err != nil {
			return err
		}
	}
	req := PlanRequest{Remedy: recovery.Remedy(a.Recover), Point: c.LatestCommitted(a.Point)}
	if req.Fields, err = o.values(a.Fields, c.Process.Schema()); err != nil {
		return err
	}
	if within, err := process.ParseDelay(a.Within); err == nil {
		req.Deadline = c.stamp.RecordedAt.Add(within)
	}
	if a.Recover == "best" {
		beta, _ := new(big.Rat).SetString(string(cmp.Or(c.Process.Definition().Beta, "1")))
		ranked := c.Diagnose(in, beta).Candidates
		if len(ranked) == 0 || !ranked[0].Feasible {
			return problem.New(problem.InvalidRemedy, "Incident %d has no feasible point to roll back to.", in.Number)
		}
		req.Remedy, req.Point = recovery.Rollback, ranked[0].Execution.Number
	}
	plan, err := c.Propose(in.Number, req)
	if err == nil && a.Apply && a.Recover != "best" && !c.needsJudgement(plan) {
		_, err = c.Approve(plan.Number, report.Reason, false)
	}
	return err
}

// needsJudgement reports whether only a person may approve the plan.
func (c *Case) needsJudgement(plan *Plan) bool {
	return !plan.Feasible || len(plan.Dropped) > 0 || c.Process.Definition().Approval == process.FourEyes || c.Missing() > 0
}

// LatestCommitted returns the number of the activity's last committed execution in the trace, or 0.
func (c *Case) LatestCommitted(activity string) int {
	for _, s := range slices.Backward(c.Run.Trace()) {
		if s.Kind == process.Execution && s.State == process.Committed && s.Node() == activity {
			return s.Number
		}
	}
	return 0
}

type notificationSent struct {
	Rule string `json:"rule"`
	To   string `json:"to"`
}

func (*notificationSent) Type() string { return "notification.sent" }

func (f *notificationSent) apply(c *Case, e Event) error {
	c.Notifications = append(c.Notifications, Notification{f.Rule, f.To, e.Payload.Note, e.OccurredAt})
	return nil
}
