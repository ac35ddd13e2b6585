package incidents

import (
	"cmp"
	"strconv"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const shownPrecedents, shownDifferences = 3, 4

// precedent is a resolved incident of any case, as it compares with the one on the page.
type precedent struct {
	caseview.Subject
	near inbox.NearPrecedent
	// corrected are the titles of the fields that its plan corrected.
	corrected string
	// provisional names those of its values that rested on a guess when it opened.
	provisional []string
}

// loadPrecedents adds an open incident's nearest precedents, or the one that a resolved incident has set.
func (h *handler) loadPrecedents(c echo.Context, o *outlook) error {
	ctx := c.Request().Context()
	if !o.isOpen() {
		p, err := h.inbox.Precedent(ctx, kit.Actor(c), o.Case, o.incident.ID)
		if problem.Is(err, problem.NotFound) { // its case was erased
			return nil
		}
		o.asPrecedent = &p
		return err
	}
	page, err := h.inbox.Precedents(ctx, kit.Actor(c), o.Case, o.incident.ID, lists.Paging{Limit: shownPrecedents})
	if err != nil {
		return err
	}
	for _, near := range page.Items {
		p, err := h.loadPrecedent(c, near)
		if err != nil {
			return err
		}
		o.precedents = append(o.precedents, p)
	}
	return nil
}

func (h *handler) loadPrecedent(c echo.Context, near inbox.NearPrecedent) (p precedent, err error) {
	ctx := c.Request().Context()
	if p.Subject, err = h.load.Subject(c, near.Ref); err != nil {
		return p, err
	}
	in, err := h.cases.Incident(ctx, kit.Actor(c), p.Case, near.Incident, "")
	p.near, p.provisional = near, in.Provisional
	if err != nil || p.remedy() != recovery.Correct || in.ResolvedBy == nil {
		return p, err
	}
	plan, err := h.cases.Plan(ctx, kit.Actor(c), p.Case, *in.ResolvedBy)
	p.corrected = p.FieldTitles(plan.Fields.Keys())
	return p, err
}

func (p precedent) address() string { return p.PathTo("incidents", p.near.Incident) }

func (p precedent) remedy() recovery.Remedy { return *cmp.Or(p.near.Remedy, new(recovery.Remedy)) }

// deed says what was done.
func (p precedent) deed() string {
	switch p.remedy() {
	case recovery.Rollback:
		return "Went back to " + p.Title(*cmp.Or(p.near.PointActivity, new("an earlier task")))
	case recovery.Retry:
		if p.near.Activity == "" {
			return "Went on without changes"
		}
		return "Tried again"
	case recovery.Correct:
		return "Corrected " + cmp.Or(p.corrected, "a value")
	case recovery.Skip:
		return "Skipped the task"
	case recovery.Defer:
		return "Deferred the task"
	case recovery.Cancel:
		return "Cancelled the case"
	default:
		return "Resolved without a plan"
	}
}

// outcomeOf says whether a precedent worked. A skip or a deferral counts its task as done, which proves nothing.
func outcomeOf(p inbox.Precedent) kit.StatusWord {
	switch {
	case p.Remedy != nil && p.Remedy.Commits():
		return kit.StatusWord{Label: "The case went on", Tone: kit.Neutral}
	case p.Outcome == casefile.OutcomeCommitted:
		return kit.StatusWord{Label: "It worked", Tone: kit.Success}
	case p.Outcome == casefile.OutcomeAborted:
		return kit.StatusWord{Label: "It failed again", Tone: kit.Danger}
	case p.Outcome == casefile.OutcomeCompleted:
		return kit.StatusWord{Label: "The case was completed", Tone: kit.Success}
	case p.Outcome == casefile.OutcomeCancelled:
		return kit.StatusWord{Label: "The case was cancelled", Tone: kit.Neutral}
	default:
		return kit.StatusWord{Label: "Too soon to say", Tone: kit.Neutral}
	}
}

// canReuse reports whether a precedent's remedy applies to this incident.
func (d diagnosis) canReuse(p precedent) bool {
	req := p.near.Reuse
	return req != nil && (d.hasAborted() || !req.Remedy.Commits()) &&
		(!d.isCancelled() || req.Remedy == recovery.Retry)
}

// respect names what a difference is in. A field goes before the activity or code of the same name.
func (d diagnosis) respect(key string) (title string, isActivity bool) {
	if _, declared := d.Schema().Field(key); !declared && key == "activity" {
		return "Task", true
	} else if !declared && key == "code" {
		return "Code", false
	}
	return d.TitleOfField(key), false
}

func distanceText(distance float64) string { return strconv.FormatFloat(distance, 'g', 4, 64) }
