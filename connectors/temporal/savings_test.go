package temporal_test

import (
	"crypto/rand"
	"os"
	"regexp"
	"strconv"
	"testing"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/workflowservice/v1"
)

// wantDocumented checks a row of the manual's table of work saved.
func (a *agency) wantDocumented(t *testing.T, label string) {
	t.Helper()
	manual, err := os.ReadFile(root + "/docs/temporal.md")
	must(t, err)
	row := regexp.MustCompile(`(?m)^\| ` + regexp.QuoteMeta(label) + ` \| (\d+) \| (\d+) \|`).FindStringSubmatch(string(manual))
	if row == nil {
		t.Fatalf("the manual has no row %q", label)
	}
	equal(t, "repeats", strconv.Itoa(len(a.repeated())), row[1])
	equal(t, "flights", strconv.Itoa(len(a.effectKeys["book_flight"])), row[2])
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
	t.Parallel()
	for point, label := range map[string]string{
		"choose_date":      "A plain reset to the start",
		"choose_amusement": "A plain reset to `choose_amusement`",
	} {
		t.Run(point, func(t *testing.T) {
			t.Parallel()
			r := plainRig(t)
			a := &agency{amusement: "Disneyland", before: func(name string, _ int32) error {
				r.mark(name)
				if name == "book_tickets" {
					return r.until("book_flight", "book_hotel")
				}
				return nil
			}}
			a.start(r, ada)
			r.wantFailure("Sold out")
			a.choose("Sailing")
			r.resetTo(point)
			must(t, r.wait(nil))
			a.wantDocumented(t, label)
		})
	}
}

func TestWorkSaved(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ point, undo, label string }{
		{"choose_amusement", "now", "Backstitch, back to `choose_amusement`"},
		{"choose_destination", "now", "Backstitch, back to `choose_destination`"},
		{"choose_destination", "if_changed", "Backstitch, back to `choose_destination` with `if_changed`"},
	} {
		t.Run(c.point+" "+c.undo, func(t *testing.T) {
			t.Parallel()
			r := travelRig(t)
			a := r.holding(map[string][]string{"book_tickets": {"book_flight committed", "book_hotel committed"}})
			a.start(r, ada)
			r.wantFailure("Sold out")
			a.choose("Sailing")
			r.approve(r.rollbackTo(c.point, c.undo))
			if c.undo == "if_changed" { // the destination has come out the same, so the amusement has stood
				r.wantFailure("Sold out")
				r.approve(r.rollbackTo("choose_amusement", c.undo))
			}
			r.wantRecovered()
			a.wantDocumented(t, c.label)
		})
	}
}
