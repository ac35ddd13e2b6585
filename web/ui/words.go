package ui

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

type statusWord struct {
	label string
	tone  tone
}

// statusWords are for the statuses of cases, executions, incidents and plans alike.
var statusWords = map[string]statusWord{
	"active":       {"Active", accent},
	"halted":       {"Halted", danger},
	"compensating": {"Compensating", warning},
	"resuming":     {"Resuming", warning},
	"completed":    {"Completed", success},
	"cancelled":    {"Cancelled", neutral},
	"started":      {"In progress", accent},
	"committed":    {"Done", success},
	"aborted":      {"Failed", danger},
	"undone":       {"Undone", neutral},
	"open":         {"Open", danger},
	"resolved":     {"Resolved", success},
	"proposed":     {"Awaiting approval", accent},
	"applied":      {"Applied", success},
	"rejected":     {"Rejected", neutral},
	"stale":        {"Out of date", warning},
}

func statusOf(status string) statusWord {
	return cmp.Or(statusWords[status], statusWord{status, neutral})
}

func statusOptions(statuses ...string) []option {
	options := make([]option, len(statuses))
	for i, status := range statuses {
		options[i] = option{Value: status, Label: statusOf(status).label}
	}
	return options
}

// count takes a noun whose plural ends in s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func ago(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "just now"
	case d < time.Hour:
		return count(int(d.Minutes()), "minute") + " ago"
	case d < 48*time.Hour:
		return count(int(d.Hours()), "hour") + " ago"
	default:
		return count(int(d.Hours()/24), "day") + " ago"
	}
}

func readableTime(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", math.Round(100*share)) }

// readable writes a value for people. A number keeps exactly its digits, and a time its zone.
func readable(v versioning.Value) string {
	switch v.Type() {
	case versioning.Boolean:
		if v.String() == "true" {
			return "Yes"
		}
		return "No"
	case versioning.Date:
		if t, err := time.Parse(time.DateOnly, v.String()); err == nil {
			return t.Format("2 Jan 2006")
		}
	case versioning.DateTime:
		if t, err := time.Parse(time.RFC3339, v.String()); err == nil {
			return strings.TrimSuffix(t.Format("2 Jan 2006, 15:04:05.999999999 UTC-07:00"), "+00:00")
		}
	}
	return controlText(v)
}

// isStuck reports whether the server opened the incident because control could not go on.
func isStuck(in cases.IncidentSummary) bool {
	return in.ByServer && in.Activity == nil && in.Code != string(casefile.InputsChanged)
}

func (s subject) incidentTitle(in cases.IncidentSummary) string {
	if isStuck(in) {
		return "The case cannot go on"
	}
	if in.Activity == nil {
		return "A problem was reported"
	}
	return "Problem with " + s.Title(*in.Activity)
}

func (s subject) planTitle(p cases.Plan) string {
	switch p.Remedy {
	case recovery.Rollback:
		for _, row := range p.Redo {
			if row.Execution == *p.Point {
				return "Go back to " + s.Title(row.Activity)
			}
		}
		return "Go back to an earlier task"
	case recovery.Correct:
		var titles []string
		for _, f := range s.fieldsIn(p.Fields) {
			titles = append(titles, f.Title())
		}
		return "Correct " + strings.Join(titles, ", ")
	case recovery.Skip:
		return "Skip the failed task"
	case recovery.Defer:
		return "Defer the failed task"
	case recovery.Cancel:
		return "Cancel the case"
	default:
		if len(p.Redo) == 0 {
			return "Go on without changes"
		}
		return "Try again"
	}
}
