package casefile

import "fmt"

// A stale plan names this many of the changes that overtook it.
const maxOvertaken = 5

// noticeChange makes a plan stale if an event has changed the trace. [Case.Fold] calls
// it after every event, so no fact has to remember to.
func (p *Plan) noticeChange(c *Case, e Event) {
	if !p.IsUndecided() || p.revision == c.Run.Revision() {
		return
	}
	p.revision = c.Run.Revision()
	what := describeChange(c, e)
	if what == "" && p.Status == Proposed {
		what = "control moved on"
	}
	if what != "" && len(p.Overtaken) < maxOvertaken {
		p.Overtaken = append(p.Overtaken, what)
	}
	if p.Status == Proposed {
		p.Status = Stale
		c.Incidents.notePlan(p)
	}
}

// Describer is a [Fact] of another part that can say how it changed the trace, after "since the plan was made".
type Describer interface {
	Describe(c *Case) string
}

// describeChange says what an event did to the trace. It is empty for what merely follows from other changes.
func describeChange(c *Case, e Event) string {
	switch f := e.Fact.(type) {
	case *CaseOpened:
		return "the start values arrived"
	case *CaseCancelled:
		return "the case was cancelled"
	case *CaseMigrated:
		return fmt.Sprintf("the engine moved the case to version %d", f.To)
	case *ActivityStarted:
		return f.TitleIn(c) + " started"
	case *ActivityCommitted:
		return f.TitleIn(c) + " committed"
	case *ActivityAborted:
		return f.TitleIn(c) + " aborted"
	case *activityReleased:
		return f.TitleIn(c) + " was released"
	case *activityConfirmed:
		return f.TitleIn(c) + " was confirmed"
	case *AttemptSuperseded:
		return f.TitleIn(c) + " was tried again by the engine"
	case *ActivityEndedLate:
		if f.Skipped {
			return f.TitleIn(c) + " went through after it was skipped"
		}
		return f.TitleIn(c) + " ended after it was cancelled"
	case *DecisionMade:
		return fmt.Sprintf("a decision was made at “%s”", c.Process.Title(f.Gateway))
	case *FieldsChanged:
		return "fields were written by " + f.By
	case *FieldsReworked:
		return "fields were written by " + f.By
	case *PlanApplied:
		return fmt.Sprintf("%s applied plan %d", e.Actor, f.Plan)
	case Describer:
		return f.Describe(c)
	default:
		return ""
	}
}
