package casefile

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// hookCaseStarted takes the start values, even if other hooks overtook them. An
// engine that restarts an instance may say it again, with values that have since been corrected.
func (c *Case) hookCaseStarted(payload Payload) Reply {
	if c.hasStartValues {
		return Reply{Note: "The case has already started."}
	}
	c.emit(&startValuesSet{}, Payload{Values: payload.Values})
	return Reply{}
}

// set writes fields from outside any activity.
func (c *Case) set(change *fieldsChanged, values versioning.Values) error {
	if err := c.refuseIfCancelled(); err != nil || len(values) == 0 {
		return err
	}
	c.emit(change, Payload{Values: values})
	return nil
}

// hookCompleted completes the case, and opens an incident on each kept
// execution that the engine was to replay and did not.
func (c *Case) hookCompleted() Reply {
	switch r := c.recovery; {
	case c.completed || c.cancelled:
		return Reply{Note: "The case has already ended."}
	case r != nil && !r.begun && len(r.redo) > 0:
		c.deviate(nil, "The engine completed the run that plan %d has overtaken.", r.plan.Number)
		return Reply{Note: "The case still waits for the engine to resume."}
	}
	for _, s := range c.Run.Trace() {
		if s.Kind != process.Execution || s.State != process.Committed {
			continue
		}
		if c.Executions[s.Number-1].replay == awaited {
			c.openIncident(s, codeNotReached, nil, fmt.Sprintf("%s was kept, but the engine's new run ended without coming to it.", s.Title()))
		} else if !s.Reached() && !s.Floats() {
			c.hurryTo(s.Node())
		}
	}
	if len(c.Run.Deferred()) > 0 {
		c.emit(&completionDeferred{}, Payload{})
		return Reply{Note: "The case completes once its provisional values are confirmed."}
	}
	c.emit(&caseCompleted{}, Payload{})
	return Reply{}
}

// hookCancelled ends the case as it stands. The engine's cancellation undoes nothing here.
func (c *Case) hookCancelled() Reply {
	if c.cancelled {
		return Reply{Note: "The case has already been cancelled."}
	}
	c.emit(&caseCancelled{}, Payload{})
	return Reply{}
}

type startValuesSet struct {
	// Implied says that the engine began with something else, and may yet give start values.
	Implied bool `json:"implied,omitempty"`
}

func (*startValuesSet) Type() string { return "case.opened" }

func (f *startValuesSet) apply(c *Case, e Event) error {
	c.Run.SetStart(e.Payload.Values)
	if c.hasStartValues = !f.Implied; len(c.Versions) == 0 || len(e.Payload.Values) > 0 {
		c.addVersion(e, Version{}, 0)
		c.noteChange("the start values arrived")
	}
	return nil
}

type fieldsChanged struct {
	// By names the writer in a sentence, and Reads are what the values were worked out from.
	By    string   `json:"by"`
	Reads []string `json:"reads,omitempty"`
	// Cause is the step that set off the rule which wrote them.
	Cause *int `json:"cause,omitempty"`
	// Closing says that the rule was on the case's completion.
	Closing bool `json:"closing,omitempty"`

	step *process.Step // set by apply
}

func (*fieldsChanged) Type() string { return "fields.changed" }

func (f *fieldsChanged) apply(c *Case, e Event) error {
	var cause *process.Step
	if f.Cause != nil {
		cause = c.Run.Step(*f.Cause)
	}
	if f.step = c.Run.Write(f.By, f.Reads, e.Payload.Values, cause); f.Closing {
		c.Run.MarkClosing(f.step)
	}
	c.addVersion(e, Version{}, 0)
	c.noteChange("fields were written by " + f.By)
	return nil
}
