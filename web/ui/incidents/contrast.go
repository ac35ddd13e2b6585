package incidents

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/contrast"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/where"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const contrastPath = "/incidents/contrast"

// contrastView is what the failures of a group have in common. It has a page of its own,
// from which a script fetches it for the inbox and the incident, so that neither waits for it.
type contrastView struct {
	caseview.Subject
	inbox.Contrast
	group inbox.ContrastRequest
}

func (h *handler) showContrast(c echo.Context) (err error) {
	v := contrastView{group: inbox.ContrastRequest{
		Definition: c.QueryParam("definition"), Activity: c.QueryParam("activity"), Code: c.QueryParam("code"),
	}}
	if v.Contrast, err = h.contrasts.Of(c.Request().Context(), kit.Actor(c), v.group); err != nil {
		return err
	}
	if v.Subject, err = h.load.Subject(c, cases.Ref{Definition: v.group.Definition}); err != nil {
		return err
	}
	return kit.Show(c, contrastPage(v))
}

func groupQuery(g inbox.ContrastRequest) url.Values {
	return url.Values{"definition": {g.Definition}, "activity": {g.Activity}, "code": {g.Code}}
}

func contrastAddress(g inbox.ContrastRequest) string {
	return contrastPath + "?" + groupQuery(g).Encode()
}

// contrastOf reports whether a group of the inbox is worth comparing. The comparison is
// of a whole group, so its counts would not fit one that a filter has thinned out.
func (box inboxView) contrastOf(g inboxGroup) (inbox.ContrastRequest, bool) {
	f := box.filter
	isWhole := strings.TrimSpace(f.Search)+f.Case+f.Key+f.Assignee == "" && f.Since.IsZero() && f.Data == (where.Data{})
	return inbox.ContrastRequest{Definition: g.Definition, Activity: g.activity, Code: g.Code},
		isWhole && f.Status == cases.IncidentOpen && g.activity != "" && g.Count >= contrast.MinCases
}

// group returns that of an open incident which is about an execution.
func (d diagnosis) group() (inbox.ContrastRequest, bool) {
	if !d.isOpen() || d.failed == nil {
		return inbox.ContrastRequest{}, false
	}
	return inbox.ContrastRequest{Definition: d.Ref.Definition, Activity: d.failed.Run.Activity, Code: d.incident.Code}, true
}

// groupPath lists a group's incidents.
func groupPath(g inbox.ContrastRequest) string {
	query := groupQuery(g)
	query.Set("exact", "true")
	return "/incidents?" + query.Encode()
}

// batchPath begins a batch for those of the group's incidents whose cases meet a condition.
func (v contrastView) batchPath(where string) string {
	query := groupQuery(v.group)
	query.Set("exact", "true")
	query.Set("where", where)
	return "/batches/new?" + query.Encode()
}

// id is unique on a page with several groups, and lets the live updates keep the focus and what is unfolded.
func (v contrastView) id(part any) string {
	return fmt.Sprintf("contrast-%x-%v", groupQuery(v.group).Encode(), part)
}

func (v contrastView) lead() string {
	return strings.TrimSuffix(strings.Join([]string{v.ProcessTitle(), v.Title(v.group.Activity), v.group.Code}, " · "), " · ")
}

// withoutItems says why there is nothing to show.
func (v contrastView) withoutItems() string {
	switch {
	case v.Failed < contrast.MinCases:
		return "Too few cases have failed like this to compare them."
	case v.Committed == 0 && !v.Sampled:
		return "No other case got through this task while these failed, so there is nothing to compare them with."
	case v.Committed == 0:
		return "No case was found that got through this task while these failed."
	default:
		return fmt.Sprintf("Nothing clearly sets these failures apart from the %d that succeeded meanwhile.", v.Committed)
	}
}

// finding is an item as a sentence: All 38 that failed have | Currency “CHF” | ; none of the 412 that succeeded do.
type finding struct{ failures, trait, successes string }

func (v contrastView) finding(item inbox.ContrastItem) finding {
	f := finding{trait: v.trait(item)}
	if f.failures = fmt.Sprintf("%d of the %d that failed", item.Failed, item.FailedOf); item.Failed == item.FailedOf {
		f.failures = fmt.Sprintf("All %d that failed", item.Failed)
	}
	verb, does, do := " have ", "does", "do"
	if item.Kind == contrast.Version {
		verb, does, do = " are on ", "is", "are"
	}
	f.failures += verb
	switch {
	case item.CommittedOf == 1:
		f.successes = fmt.Sprintf("; the one that succeeded %s not.", does)
	case item.Committed == 0:
		f.successes = fmt.Sprintf("; none of the %d that succeeded %s.", item.CommittedOf, do)
	case item.Committed == 1:
		f.successes = fmt.Sprintf("; 1 of the %d that succeeded %s.", item.CommittedOf, does)
	default:
		f.successes = fmt.Sprintf("; %d of the %d that succeeded %s.", item.Committed, item.CommittedOf, do)
	}
	return f
}

func (v contrastView) trait(item inbox.ContrastItem) string {
	if item.Field == nil {
		return fmt.Sprintf("version %d of the process", item.DefinitionVersion)
	}
	field := strings.Join(append([]string{v.TitleOfField(*item.Field)}, item.Part...), " › ")
	switch {
	case item.Kind == contrast.Author:
		return field + " written by " + item.Author
	case item.Kind == contrast.Empty:
		return "no " + field
	case item.Kind == contrast.Present:
		return "a value for " + field
	case item.Kind == contrast.Range:
		return field + " " + rangeWords(item.Min, item.Max)
	case item.Value.Type() == versioning.Integer || item.Value.Type() == versioning.Decimal:
		return field + " " + document.Readable(item.Value)
	default:
		return field + " “" + document.Readable(item.Value) + "”"
	}
}

func rangeWords(low, high versioning.Value) string {
	isTime := func(v versioning.Value) bool { return v.Type() == versioning.Date || v.Type() == versioning.DateTime }
	switch {
	case isTime(low) && high.IsNull():
		return document.Readable(low) + " or later"
	case high.IsNull():
		return document.Readable(low) + " or more"
	case isTime(high) && low.IsNull():
		return document.Readable(high) + " or earlier"
	case low.IsNull():
		return document.Readable(high) + " or less"
	default:
		return "from " + document.Readable(low) + " to " + document.Readable(high)
	}
}
