package temporal_test

import (
	"crypto/rand"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/workflowservice/v1"
)

// documented returns the count in a row of the manual's table of repeats.
func documented(t *testing.T, label string) int {
	t.Helper()
	manual, err := os.ReadFile(root + "/docs/temporal.md")
	must(t, err)
	row := regexp.MustCompile(`(?m)^\| ` + label + ` \| (\d+) \|`).FindSubmatch(manual)
	if row == nil {
		t.Fatalf("the manual has no row %q", label)
	}
	count, err := strconv.Atoi(string(row[1]))
	must(t, err)
	return count
}

func (r *rig) history(runID string) []*history.HistoryEvent {
	r.t.Helper()
	var events []*history.HistoryEvent
	for all := engine.GetWorkflowHistory(r.ctx, r.id, runID, false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); all.HasNext(); {
		event, err := all.Next()
		must(r.t, err)
		events = append(events, event)
	}
	return events
}

// runs counts the workflow's runs, by following each reset back to the run that it replaced.
func (r *rig) runs() int {
	count := 1
	for runID := ""; ; count++ {
		events := r.history(runID)
		runID = ""
		for _, event := range events {
			if base := event.GetWorkflowTaskFailedEventAttributes().GetBaseRunId(); base != "" {
				runID = base
			}
		}
		if runID == "" {
			return count
		}
	}
}

// resetTo resets the workflow to the task that scheduled an activity.
func (r *rig) resetTo(activity string) {
	r.t.Helper()
	for _, event := range r.history("") {
		if scheduled := event.GetActivityTaskScheduledEventAttributes(); scheduled.GetActivityType().GetName() == activity {
			_, err := engine.ResetWorkflowExecution(r.ctx, &workflowservice.ResetWorkflowExecutionRequest{
				Namespace:                 "default",
				WorkflowExecution:         &common.WorkflowExecution{WorkflowId: r.id},
				WorkflowTaskFinishEventId: scheduled.GetWorkflowTaskCompletedEventId(),
				RequestId:                 rand.Text(),
			})
			must(r.t, err)
			return
		}
	}
	r.t.Fatalf("%s was never scheduled", activity)
}

func TestPlainResetBooksTheFlightAgain(t *testing.T) {
	for point, label := range map[string]string{
		"choose_date":      "A plain reset to the start",
		"choose_amusement": "A plain reset to `choose_amusement`",
	} {
		t.Run(point, func(t *testing.T) {
			r := newRig(t)
			a := &agency{amusement: "Disneyland", before: func(name string, _ int32) error {
				r.mark(name)
				if name == "book_tickets" {
					return r.until("book_flight", "book_hotel")
				}
				return nil
			}}
			r.startPlain(a, ada)
			r.wantFailure("Sold out")
			a.choose("Sailing")
			r.resetTo(point)
			_, err := r.result()
			must(t, err)
			equal(t, "repeats", len(a.repeated()), documented(t, label))
			equal(t, "flight repeated", slices.Contains(a.repeated(), "book_flight"), true)
		})
	}
}
