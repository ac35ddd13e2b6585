package temporal

import (
	"testing"
	"time"

	"go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/types/known/durationpb"
)

func TestWillRetry(t *testing.T) {
	type cause = failure.ApplicationFailureInfo
	policy := &temporal.RetryPolicy{
		InitialInterval: time.Second, BackoffCoefficient: 2, MaximumInterval: 5 * time.Second,
		MaximumAttempts: 9, NonRetryableErrorTypes: []string{"sold_out"},
	}
	for name, c := range map[string]struct {
		attempt int32
		left    time.Duration
		cause   *cause
		want    bool
	}{
		"attempts remain":            {attempt: 8, want: true},
		"the last attempt":           {attempt: 9},
		"marked as final":            {attempt: 1, cause: &cause{NonRetryable: true}},
		"of a final type":            {attempt: 1, cause: &cause{Type: "sold_out"}},
		"time remains":               {attempt: 2, left: 3 * time.Second, want: true},
		"the backoff is too long":    {attempt: 3, left: 3 * time.Second},
		"the backoff is capped":      {attempt: 8, left: 6 * time.Second, want: true},
		"a chosen delay is too long": {attempt: 1, left: 3 * time.Second, cause: &cause{NextRetryDelay: durationpb.New(time.Hour)}},
	} {
		now := time.Now()
		info := activity.Info{Attempt: c.attempt, RetryPolicy: policy, ScheduledTime: now, ScheduleToCloseTimeout: c.left}
		if got := willRetry(info, c.cause, now); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
