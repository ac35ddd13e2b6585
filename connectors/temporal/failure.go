package temporal

import (
	"errors"
	"strings"

	"go.temporal.io/api/failure/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"google.golang.org/protobuf/proto"
)

const (
	// refusedError is the type of the error that a workflow gets for a call that Backstitch does not allow.
	refusedError   = "backstitch.refused"
	maxReasonBytes = 60 << 10
)

func (c *Connector) failureConverter(workflowID string) converter.FailureConverter {
	return temporal.NewDefaultFailureConverter(temporal.DefaultFailureConverterOptions{DataConverter: c.workflowConverter(workflowID)})
}

func (c *Connector) encodeFailure(workflowID string, cause error) []byte {
	encoded, err := proto.Marshal(c.failureConverter(workflowID).ErrorToFailure(cause))
	if err != nil { // its text is not UTF-8
		return c.encodeFailure(workflowID, temporal.NewApplicationError(reasonOf(cause), codeOf(cause)))
	}
	return encoded
}

// decodeFailure returns the error that was encoded, with its type, details and causes.
func (c *Connector) decodeFailure(workflowID string, encoded []byte) error {
	var decoded failure.Failure
	if err := proto.Unmarshal(encoded, &decoded); err != nil {
		return err
	}
	return c.failureConverter(workflowID).FailureToError(&decoded)
}

// reasonOf leaves out the ids of events and workers with which Temporal wraps an activity's error.
func reasonOf(err error) string {
	text := err.Error()
	if wrapper, ok := errors.AsType[*temporal.ActivityError](err); ok && wrapper.Unwrap() != nil {
		text = strings.Replace(text, wrapper.Error(), wrapper.Unwrap().Error(), 1)
	}
	return cut(text, maxReasonBytes)
}

// codeOf returns the type of the outermost error that has one of the application's choosing.
func codeOf(err error) string {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // the loop unwraps
		case *temporal.TimeoutError:
			return "timeout"
		case *temporal.PanicError:
			return "PanicError"
		case *temporal.ApplicationError:
			if err.Type() != "" && err.Type() != "wrapError" { // which is what fmt.Errorf makes
				return cut(err.Type(), maxNameBytes)
			}
		}
	}
	return ""
}

// mayHaveActed reports whether work was cut off, so that nobody can say how far it came.
func mayHaveActed(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // the loop unwraps
		case *temporal.TimeoutError, *temporal.CanceledError, *temporal.PanicError, *temporal.TerminatedError:
			return true
		case *temporal.ChildWorkflowExecutionError: // it may have done some of its steps
			return !temporal.IsWorkflowExecutionAlreadyStartedError(err)
		case *temporal.ApplicationError:
			if err.Type() == "deadlineExceededError" || err.Message() == "context canceled" { // the context's own errors
				return true
			}
		}
	}
	return false
}

// earlierAttemptsMayHaveActed judges the attempts before one. Temporal remembers only how the last of them failed.
func (c *Connector) earlierAttemptsMayHaveActed(workflowID string, attempt int32, last *failure.Failure) bool {
	return attempt > 2 || (attempt == 2 && (last == nil || mayHaveActed(c.failureConverter(workflowID).FailureToError(last))))
}
