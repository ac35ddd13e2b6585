package casefile

import (
	"time"

	"github.com/backstitch-bpm/backstitch/recovery"
)

// Proposal records a new plan, with all that applying it needs. See [recovery.Plan].
type Proposal struct {
	Number    int             `json:"plan"`
	Incident  int             `json:"incident"`
	Remedy    recovery.Remedy `json:"remedy"`
	Point     int             `json:"point,omitempty"`
	Deadline  time.Time       `json:"deadline,omitzero"`
	Feasible  bool            `json:"feasible"`
	Undo      []PlanRow       `json:"undo"`
	Redo      []PlanRow       `json:"redo"`
	Keep      []PlanRow       `json:"keep"`
	Interrupt []PlanRow       `json:"interrupt,omitempty"`
	IfChanged []PlanRow       `json:"if_changed,omitempty"`
	Calls     []CallPlan      `json:"calls,omitempty"`
	// KeptBefore are the rows that are left out of Keep. A [Plan] has none, and all its rows in Keep.
	KeptBefore []KeptRun `json:"kept_before,omitempty"`
	// Timing is empty for [recovery.Now].
	Timing recovery.Timing `json:"undo_mode,omitempty"`
	Saving recovery.Saving `json:"saving,omitzero"`
	// Migration is nil for any other remedy.
	Migration *Migration `json:"migration,omitempty"`
	// Replaces is the plan that it was made from, and closes.
	Replaces int    `json:"replaces,omitempty"`
	Givers   Givers `json:"givers,omitempty"`
	// Dropped are undone for good, and Reworked are worked out again.
	Dropped  []OutsideWrite `json:"dropped,omitempty"`
	Reworked []OutsideWrite `json:"reworked,omitempty"`
	// OtherCases get an incident if what they were given comes out otherwise.
	OtherCases []OtherCases `json:"other_cases,omitempty"`

	// These name steps. Affected leave the trace, and Cleared are the writes that are worked out again.
	Affected []int          `json:"affected,omitempty"`
	SetAside []int          `json:"set_aside,omitempty"`
	Cleared  []int          `json:"cleared,omitempty"`
	Writers  map[string]int `json:"writers,omitempty"`
	SetAgain []int          `json:"refire,omitempty"`
	// Stops are the kept writes from outside that must wait for redo work.
	Stops []int `json:"stops,omitempty"`
	// Unwritten are the corrected fields that were guessed, and that their execution turned out not to write.
	Unwritten []string `json:"unwritten,omitempty"`
	// Doubted are the bad fields that the rollback point writes.
	Doubted []string `json:"doubted,omitempty"`
}

// Type implements [Fact].
func (*Proposal) Type() string { return "plan.proposed" }

// Apply implements [Fact].
func (f *Proposal) Apply(c *Case, e Event) error {
	in, err := c.Incidents.Get(f.Incident)
	if err != nil {
		return err
	}
	plan, err := f.plan(c, e.Payload)
	if err != nil {
		return err
	}
	if plan.Keep, err = c.Plans.keptBy(f); err != nil {
		return err
	}
	plan.KeptBefore = nil
	plan.SharesRows = len(f.KeptBefore) > 0
	plan.ProposedBy = e.Actor
	plan.ProposedAt = e.OccurredAt
	plan.ProposedIn = e.Seq
	plan.MeetsGuess = f.Remedy == recovery.Defer || len(c.Run.Guesses().Deferred()) > 0
	plan.revision = c.Run.Revision()
	if in.IsAbort() && in.Step.Kind == recovery.Execution {
		plan.Failed = in.Step.Node()
		if plan.mapping != nil {
			plan.Failed = plan.mapping.NodeKey(plan.Failed)
		}
	}
	if point, err := c.Execution(f.Point); err == nil {
		plan.PointActivity = point.Node()
	}
	if plan.Givers == nil {
		plan.Givers = c.inferGivers(e)
	}
	if f.Replaces != 0 {
		old, err := c.Plans.Get(f.Replaces)
		if err != nil {
			return err
		}
		old.decide(c, Replaced, e)
		old.ReplacedBy = f.Number
	}
	c.Plans.All = append(c.Plans.All, plan)
	c.Incidents.addPlan(plan)
	return nil
}

func (f *Proposal) plan(c *Case, payload Payload) (plan *Plan, err error) {
	plan = &Plan{Proposal: *f, Status: Proposed, Edition: c.Definitions.Present(), Fields: payload.Values, Changes: payload.changes()}
	if f.Migration == nil {
		return plan, nil
	}
	if plan.mapping, err = c.Definitions.mappingFor(f.Migration); err != nil {
		return nil, err
	}
	plan.Edition = Edition{plan.mapping.To, f.Migration.To}
	return plan, nil
}

func (f *Proposal) versionOfValues() int {
	if f.Migration == nil {
		return 0
	}
	return f.Migration.To
}
