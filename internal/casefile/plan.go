package casefile

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// PlanStatus is where a plan is in its life.
type PlanStatus string

// The statuses of a plan.
const (
	Proposed PlanStatus = "proposed"
	Applied  PlanStatus = "applied"
	Rejected PlanStatus = "rejected"
	Stale    PlanStatus = "stale"
	Replaced PlanStatus = "replaced" // by a plan that was made from it
)

// Plan is a remedy for an incident, worked out for one revision of the trace.
type Plan struct {
	Proposal
	Status PlanStatus
	// Edition is the version that its keys and values are of. For a migration that is the new one.
	Edition Edition
	// mapping is nil unless it is a migration.
	mapping *process.Mapping
	// Fields are the corrected values, or the outputs of a skipped execution.
	Fields  versioning.Values
	Changes []versioning.Change
	// Failed is the activity whose abort it is for, or empty.
	Failed string
	// PointActivity is that of the execution which it goes back to, or empty.
	PointActivity string
	// MeetsGuess says that it makes a guess, or was proposed while the case had one.
	MeetsGuess bool
	// SharesRows says that the event which proposed it has only some of Keep: see [KeptRun].
	SharesRows bool
	// ProposedIn and AppliedIn are the numbers of those events.
	ProposedIn, AppliedIn int

	ProposedBy, DecidedBy string
	ProposedAt, DecidedAt time.Time
	// Note is for the record, and Message for whoever does the work again.
	Note, Message string
	// Resolved are the incidents that applying it resolved: its own, and any about work that it took back.
	Resolved []*Incident
	// ReplacedBy is the number of the plan that was made from it, or 0.
	ReplacedBy int
	// Course is nil until it is applied.
	Course *Course
	// Overtaken says what happened to the trace after a stale plan was made.
	Overtaken []string

	// revision is that of the trace when the plan last saw it.
	revision int
	// callPlans has its Calls by child, once one is asked for.
	callPlans map[string]*CallPlan
}

// PlanRow is what a plan does with one execution, and why.
type PlanRow struct {
	Execution int    `json:"execution"`
	Activity  string `json:"activity"`
	Item      string `json:"item,omitempty" doc:"Its row or instance."`
	Reason    string `json:"reason"`

	Compensate    bool     `json:"compensate" doc:"Its effect is compensated if it is undone."`
	Irreversible  bool     `json:"irreversible" doc:"It makes the plan infeasible or, under if_changed, is at stake."`
	EffectUnknown bool     `json:"effect_unknown,omitempty" doc:"Nobody has said whether it is safe to repeat."`
	Conditional   bool     `json:"conditional" doc:"It comes again only if its branch does."`
	Interrupted   bool     `json:"interrupted" doc:"It is cancelled while it runs."`
	Pinned        bool     `json:"pinned" doc:"It is kept at the operator's wish."`
	Accepted      []string `json:"accepted,omitempty" doc:"Fields that a pinned execution read and that may change."`
}

// OutsideWrite is a write from outside any activity that a plan undoes.
type OutsideWrite struct {
	By     string   `json:"by" doc:"What made it."`
	Fields []string `json:"fields"`
}

// Plans are the plans of a case.
type Plans struct {
	All []*Plan
	// LastApplied is nil until one has been applied.
	LastApplied *Plan
	// CopiedRows counts the kept rows that are in memory beyond those in the log's events.
	CopiedRows int

	// kept has the rows that the latest plans keep. Each of those has a slice of it.
	kept []PlanRow
	// underWay are the applied ones whose courses have not finished.
	underWay []*Plan
	// choosing says that a person has just made a choice, which a release may yet take back.
	choosing bool
}

// Get returns the plan with that number.
func (ps *Plans) Get(n int) (*Plan, error) { return numbered(ps.All, n, "plan") }

// mendedSince reports whether a plan has undone or corrected anything after that event.
func (ps *Plans) mendedSince(seq int) bool {
	return slices.ContainsFunc(ps.All, func(plan *Plan) bool {
		return plan.AppliedIn > seq && (len(plan.Writers) > 0 || len(plan.Changes) > 0)
	})
}

// OnlyRetries reports whether the plan is a retry, or a correction to the values that were there.
func (p *Plan) OnlyRetries() bool {
	return p.Remedy == recovery.Retry || (p.Remedy == recovery.Correct && len(p.Writers) == 0)
}

// KeyBefore returns the key that a field had before the plan, which is another only if a migration has renamed it.
func (p *Plan) KeyBefore(field string) string {
	if p.mapping == nil {
		return field
	}
	return p.mapping.Reverse().FieldKey(field)
}

// IsUndecided reports whether the plan is yet to be applied, rejected or replaced.
func (p *Plan) IsUndecided() bool { return p.Status == Proposed || p.Status == Stale }

func (p *Plan) decide(c *Case, status PlanStatus, e Event) {
	p.Status = status
	c.Incidents.notePlan(p)
	p.DecidedBy = e.Actor
	p.DecidedAt = e.OccurredAt
	p.Note = e.Payload.Note
	p.Message = e.Payload.Message
}

// takenBack returns the rows of the executions that leave the trace. One may have two.
func (p *Plan) takenBack() []PlanRow { return slices.Concat(p.Undo, p.Interrupt, p.Redo) }

// whyBlocked completes a sentence that begins "the plan would", with the activities that make it infeasible.
func (p *Plan) whyBlocked() string {
	var parts []string
	for _, inside := range p.Calls {
		if inside.Remedy == recovery.Correct && !inside.Feasible {
			parts = append(parts, "undo something irreversible in the child of "+p.Edition.Process.TitleFor(inside.Activity, inside.Item))
			break
		}
	}
	for _, kind := range []struct {
		effectUnknown bool
		format        string
	}{{false, "undo or interrupt %s, which is irreversible"}, {true, "repeat %s, whose effect is unknown"}} {
		var titles []string
		for _, row := range p.takenBack() {
			in := p.Edition.Process
			if in.Node(row.Activity) == nil && p.mapping != nil {
				in = p.mapping.From
			}
			title := in.TitleFor(row.Activity, row.Item)
			if row.Irreversible && row.EffectUnknown == kind.effectUnknown && !slices.Contains(titles, title) {
				titles = append(titles, title)
			}
		}
		if titles != nil {
			parts = append(parts, fmt.Sprintf(kind.format, strings.Join(titles, " and ")))
		}
	}
	return strings.Join(parts, ", and ")
}
