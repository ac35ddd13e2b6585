package temporal

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"go.temporal.io/sdk/activity"
)

// resumption is what a run that a reset has made learns before the workflow's code begins.
type resumption struct {
	// Case is empty if the run before was reset before it had started one.
	Case string `json:"case"`
	Key  string `json:"key"`
	Plan int    `json:"plan"`

	// StartWas and StartIs have the start values that have been corrected.
	StartWas fields `json:"start_was"`
	StartIs  fields `json:"start_is"`

	Items            items     `json:"items"`
	Messages         []message `json:"messages"`
	InheritedSignals int       `json:"inherited_signals"`
	// Unsettled are the executions of earlier runs that have an effect and have not ended.
	Unsettled []int `json:"unsettled"`
}

// prepareResumption changes nothing. The case offers its start values only until it
// is resumed, so that is left to the workflow, which by then has them in its history.
func (c *Connector) prepareResumption(ctx context.Context) (resumption, error) {
	here := activity.GetInfo(ctx).WorkflowExecution
	this, err := c.readRun(ctx, here.ID, here.RunID)
	if err != nil {
		return resumption{}, err
	}
	record, err := c.caseOf(ctx, this)
	switch {
	case err != nil || record.ID == "":
		return resumption{}, err
	case !strings.HasPrefix(this.resetReason, resetReasonPrefix):
		return resumption{}, c.reportResetByHand(ctx, record.Key, here.RunID)
	case record.Resume == nil || this.resetReason != resetReason(record.Resume.Plan):
		return resumption{}, errors.New("the case has been held up since this run's plan")
	}

	d, err := c.getDefinition(ctx, record)
	if err != nil {
		return resumption{}, err
	}
	executions, err := list[execution](ctx, c, "/cases/"+record.ID+"/executions", url.Values{})
	if err != nil {
		return resumption{}, err
	}
	runs, err := c.runsBefore(ctx, this)
	if err != nil {
		return resumption{}, err
	}
	from := resumption{
		Case: record.ID, Key: record.Key, Plan: record.Resume.Plan,
		Items: itemsOf(executions), InheritedSignals: this.inheritedSignals,
	}
	for _, e := range executions {
		if _, hasEffect := d.describes(e.Activity); hasEffect && e.isUnsettled() {
			from.Unsettled = append(from.Unsettled, e.Number)
		}
	}
	if from.Messages, err = c.earlierMessages(ctx, record.ID, d, runs, executions); err != nil {
		return resumption{}, err
	}
	from.StartWas, from.StartIs, err = c.correctedStart(ctx, record, d)
	return from, err
}

// caseOf returns no case if there is none under either key that the run's instance can have.
func (c *Connector) caseOf(ctx context.Context, of *pastRun) (caseRecord, error) {
	for _, key := range []string{keyWithRun(of.workflowID, of.original), of.workflowID} {
		found, err := list[caseRecord](ctx, c, "/cases", url.Values{"definition": {c.Definition}, "key": {key}})
		if err != nil {
			return caseRecord{}, err
		}
		if len(found) > 0 {
			return c.getCase(ctx, found[0].ID)
		}
	}
	return caseRecord{}, nil
}

// runsBefore returns, oldest first, the runs that resets have replaced, as far back as Temporal keeps them.
func (c *Connector) runsBefore(ctx context.Context, this *pastRun) ([]*pastRun, error) {
	var runs []*pastRun
	for base := this.base; base != ""; {
		var chain []*pastRun
		for id := base; id != ""; {
			past, err := c.readRun(ctx, this.workflowID, id)
			if isNotFound(err) {
				return slices.Concat(chain, runs), nil
			} else if err != nil {
				return nil, err
			}
			if past.workflowType != c.WorkflowType {
				break
			}
			chain, id = append(chain, past), past.following
		}
		runs, base = slices.Concat(chain, runs), chain[0].base
	}
	return runs, nil
}

func (c *Connector) correctedStart(ctx context.Context, record caseRecord, d definition) (was, is fields, err error) {
	first, err := get[struct{ Fields fields }](ctx, c, "/cases/"+record.ID+"/versions/1")
	was, is = first.Fields, record.Resume.Start
	for _, field := range d.Fields {
		if field.Formula != "" {
			delete(was, field.Key)
		}
	}
	for key, text := range maps.Clone(was) {
		if fingerprint(text) == fingerprint(is[key]) {
			delete(was, key)
			delete(is, key)
		}
	}
	return was, is, err
}
