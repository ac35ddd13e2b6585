package batches

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const (
	// codeWrongResult is the code of the incidents that a batch reports.
	codeWrongResult = "batch.wrong_result"
	maxPlansPerCase = 50
)

// treatment gives one case its remedy through the ordinary commands. The
// preview runs it on a copy and the job on the case itself, so the two cannot differ.
type treatment struct {
	BatchRequest
	incidents                []int
	proposer, approver, note string
	now                      time.Time
	// giver is who gave the values, and suggestions are those of the case's earlier batches.
	giver       string
	suggestions []casefile.Suggestion
	resolve     resolver

	// plans are those that it made. After a refusal the last may not have been applied.
	plans []*casefile.Plan
}

// run may have emitted events before it refuses. The case must then be dropped.
func (t *treatment) run(c *casefile.Case) (err error) {
	if t.Fields, err = t.resolve(c); err != nil {
		return err
	}
	if t.Committed != nil {
		return t.recall(c)
	}
	for _, n := range t.incidents {
		if in, err := c.Incidents.Get(n); err != nil || !in.IsOpen() {
			continue
		}
		var point *casefile.Execution
		if t.Remedy == recovery.Rollback {
			done := c.Standing(t.To)
			if len(done) == 0 {
				return problem.New(problem.InvalidRemedy, "%s has not been done in this case.", c.Process.Title(t.To))
			}
			point = done[len(done)-1]
		}
		// A retry or a skip mends one failure. The other remedies are about the case, and are given once.
		if err := t.mend(c, n, point); err != nil || (t.Remedy != recovery.Retry && t.Remedy != recovery.Skip) {
			return err
		}
	}
	if len(t.plans) == 0 {
		return problem.New(problem.IncidentClosed, "Its incident is already resolved.")
	}
	return nil
}

// recall reports the first wrong result and mends it. It goes on until none
// stands, since one pass of a loop need not depend on the pass before.
func (t *treatment) recall(c *casefile.Case) error {
	mended := map[*casefile.Execution]bool{}
	for f := t.Committed; ; {
		done := c.Standing(f.Activity)
		i := slices.IndexFunc(done, func(e *casefile.Execution) bool {
			inPeriod := !e.EndedAt.Before(f.From.Truncate(time.Microsecond)) && e.EndedAt.Before(f.Until)
			return inPeriod && !mended[e] && !e.Skipped
		})
		switch {
		case i < 0 && len(t.plans) == 0:
			return problem.New(problem.InvalidRemedy, "That result has been undone already.")
		case i < 0:
			return nil
		case len(t.plans) == maxPlansPerCase:
			return problem.New(problem.LimitExceeded, "It would take more than %d plans.", maxPlansPerCase)
		}
		wrong := done[i]
		in, err := t.as(c, t.proposer).Report(casefile.Report{
			Reason: f.Reason, Code: codeWrongResult, Suspects: t.suspectsOf(wrong), Blamed: wrong.Step,
		})
		if err != nil {
			return err
		}
		if err := t.mend(c, in.Number, wrong); err != nil {
			return err
		}
		mended[wrong] = true
	}
}

// suspectsOf returns the fields that an execution filled in, and those of its own that the batch corrects.
func (t *treatment) suspectsOf(e *casefile.Execution) []string {
	suspects := slices.Concat(e.Outputs.Keys(), e.Activity().Writes)
	slices.Sort(suspects)
	return slices.DeleteFunc(slices.Compact(suspects), func(key string) bool {
		_, corrected := t.Fields[key]
		return !corrected && e.Outputs[key].IsNull()
	})
}

// mend never accepts an irreversible effect: that takes a look at the case itself.
func (t *treatment) mend(c *casefile.Case, incident int, point *casefile.Execution) error {
	request := casefile.PlanRequest{Remedy: t.Remedy, Fields: t.Fields, GivenBy: t.giver, Suggestions: t.suggestions}
	if !t.OrNow || c.Kept.MaySetAside() {
		request.Undo = t.Undo
	}
	if t.Remedy == recovery.Rollback {
		request.Point = point.Number
	}
	plan, err := t.as(c, t.proposer).Propose(incident, request)
	if err != nil {
		return err
	}
	t.plans = append(t.plans, plan)
	_, err = t.as(c, t.approver).Approve(plan.Number, casefile.Approval{Note: t.note})
	return err
}

func (t *treatment) as(c *casefile.Case, name string) *casefile.Case {
	return c.As(casefile.Stamp{Actor: name, OccurredAt: t.now, RecordedAt: t.now})
}
