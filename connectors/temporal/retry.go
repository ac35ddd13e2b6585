package temporal

import (
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// willRetry foretells whether Temporal will start a workflow afresh after it has failed of an error.
func willRetry(info *workflow.Info, err error) bool {
	policy := info.RetryPolicy
	if policy == nil || (policy.MaximumAttempts > 0 && info.Attempt >= policy.MaximumAttempts) {
		return false
	}
	// Temporal looks at the outermost failure alone, so an activity's error that is passed on is always retried.
	cause := temporal.GetDefaultFailureConverter().ErrorToFailure(err).GetApplicationFailureInfo()
	return cause == nil || (!cause.GetNonRetryable() && !slices.Contains(policy.NonRetryableErrorTypes, cause.GetType()))
}
