package casefile

import (
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Begin starts a new case with its start values.
func (c *Case) Begin(identity Identity, fields Input) error {
	values, err := c.checkStart(identity.Key, fields)
	if err != nil {
		return err
	}
	c.emit(&caseStarted{identity}, Payload{Values: values})
	c.advance()
	return nil
}

func (c *Case) checkStart(key string, fields Input) (versioning.Values, error) {
	var f faults
	checkName("key", key, &f)
	values := c.values(fields, nil, &f)
	return values, f.err()
}

// refuseIfCancelled also refuses for an erased case, which is as final.
func (c *Case) refuseIfCancelled() error {
	if c.cancelled && !c.IsErased() {
		return problem.New(problem.CaseCancelled, "This case was cancelled, which is final.")
	}
	return c.refuseIfErased()
}

type caseStarted struct{ Identity }

func (*caseStarted) Type() string { return "case.started" }

func (f *caseStarted) apply(c *Case, e Event) error {
	c.Identity, c.StartedAt = f.Identity, e.OccurredAt
	c.Run = process.NewRun(c.Process, e.Payload.Values)
	if c.Driver == Server {
		c.addVersion(e, Version{}, 0)
	}
	return nil
}

type caseCompleted struct{}

func (*caseCompleted) Type() string { return "case.completed" }

func (*caseCompleted) apply(c *Case, _ Event) error {
	c.completed, c.finishing, c.recovery = true, false, nil
	c.finishedAfter = len(c.Executions)
	c.settleOutcomes("", OutcomeCompleted)
	return nil
}

type caseCancelled struct{}

func (*caseCancelled) Type() string { return "case.cancelled" }

func (*caseCancelled) apply(c *Case, e Event) error {
	c.noteChange("the case was cancelled")
	c.resolve(e, nil, func(*Incident) bool { return true })
	for _, s := range c.Run.Running() {
		c.Executions[s.Number-1].EndedAt = e.OccurredAt
	}
	c.cancelled, c.recovery = true, nil
	c.settleOutcomes("", OutcomeCancelled)
	c.Run.Stop()
	return nil
}
