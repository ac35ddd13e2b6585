package temporal

import (
	"math"
	"slices"
	"time"

	"go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/activity"
)

// willRetry foretells whether Temporal will try an activity again after an attempt that fails now.
// The cause is nil unless the failure is an application's error.
func willRetry(info activity.Info, cause *failure.ApplicationFailureInfo, now time.Time) bool {
	policy := info.RetryPolicy
	switch {
	case policy == nil,
		cause.GetNonRetryable(),
		slices.Contains(policy.NonRetryableErrorTypes, cause.GetType()),
		policy.MaximumAttempts > 0 && info.Attempt >= policy.MaximumAttempts:
		return false
	case info.ScheduleToCloseTimeout == 0:
		return true
	}

	delay := policy.InitialInterval.Seconds() * math.Pow(policy.BackoffCoefficient, float64(info.Attempt-1))
	if policy.MaximumInterval > 0 {
		delay = min(delay, policy.MaximumInterval.Seconds())
	}
	if chosen := cause.GetNextRetryDelay(); chosen != nil {
		delay = chosen.AsDuration().Seconds()
	}
	return delay < info.ScheduledTime.Add(info.ScheduleToCloseTimeout).Sub(now).Seconds()
}
