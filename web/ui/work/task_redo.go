package work

import (
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// withEarlier adds the execution that the task does again, if there is one.
func (h *handler) withEarlier(c echo.Context, t task) (task, error) {
	if t.Run.RedoOf == nil {
		return t, nil
	}
	earlier, err := h.cases.Execution(c.Request().Context(), kit.Actor(c), t.Case, *t.Run.RedoOf)
	t.earlier = &earlier
	return t, err
}

// whyBack rewords a plan's reason for someone who has never seen a plan. It leaves
// out the incident's own words, which may quote a field outside the task.
func (t task) whyBack() string {
	switch reason := t.Run.RedoReason; {
	case t.earlier.State == recovery.Aborted:
		return "The last attempt could not be completed, so it is being tried again."
	case strings.HasPrefix(reason, "It is the rollback point."):
		return "A problem was found later in the case, " +
			"and an operator chose to go back to this task so that it can be answered differently."
	case strings.HasPrefix(reason, "It read "):
		return "An operator has mended a problem in the case. This task relied on " + strings.TrimPrefix(reason, "It read ")
	default:
		return "An operator has mended a problem in the case. " + reason
	}
}

// changedInputs lists what the task reads that differs from the earlier attempt.
func (t task) changedInputs() cases.InputChanges {
	schema, read := t.Schema(), document.FieldKeys(t.Covered(t.Activity.Reads))
	before, after := schema.Flatten(t.earlier.Inputs.Only(read)), schema.Flatten(t.Run.Inputs.Only(read))
	return cases.InputChanges{
		Changes:           schema.NestChanges(versioning.Diff(before, after)),
		ProvisionalBefore: t.earlier.ProvisionalInputs,
		ProvisionalAfter:  t.Run.ProvisionalInputs,
	}
}
