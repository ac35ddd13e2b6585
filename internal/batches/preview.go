package batches

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// maxGivenBytes bounds the memory of a preview whose expressions give large values.
const maxGivenBytes = 8 << 20

// unsureOfMatch names no case, since those that have the same detail are shown as one group.
const unsureOfMatch = "It may or may not match: in this case the condition runs past the limit on an expression's cost."

// preview is some of a batch's preview while it is being made. Nothing of it is stored yet.
type preview struct {
	selection
	formulas formulas
	// row counts the cases, and has whom four eyes keep from approving the batch.
	row   store.Batch
	items []store.BatchCase
	// givenBytes is the length of the values that were worked out for the items.
	givenBytes int
}

// isFull reports whether the items must be stored before any more are added.
func (p *preview) isFull() bool { return p.givenBytes > maxGivenBytes }

func (s selection) preview(row store.Batch) *preview {
	return &preview{selection: s, formulas: formulasOf(s.request), row: row}
}

// examine previews the batch's next candidate, if that matches. After an error the preview is as it was.
func (p *preview) examine(ctx context.Context, next candidate) error {
	c, err := p.log.Copy(ctx, next.Case)
	if errors.Is(err, caselog.ErrDeleted) {
		p.row.Examined++
		return nil
	} else if err != nil {
		return err
	}
	admitted, doubt := p.admits(c)
	if !admitted {
		p.row.Examined++
		return nil
	}
	item, err := p.itemFor(projection.Ref(c), next)
	if err != nil {
		return err
	}
	item.Seq, item.Erased = c.Log.Seq(), c.IsErased()
	if item.Status, item.Detail, err = p.resultOfEarlier(ctx, c.ID); err != nil {
		return err
	}
	if p.request.DefinitionVersion == c.DefinitionVersion {
		item.Status, item.Detail = string(Unchanged), "It is on that version already."
	}
	switch {
	case item.Status != string(Ready):
	case doubt != nil:
		item.Status, item.Detail = string(Refused), unsureOfMatch
	default:
		if err := p.try(ctx, c, next, &item); err != nil {
			return err
		}
	}
	p.add(item)
	return nil
}

// giveUp is for a candidate that cannot be examined.
func (p *preview) giveUp(ctx context.Context, next candidate) error {
	rows, err := p.store.Cases.ByID(ctx, []string{next.Case})
	if err != nil {
		return err
	}
	item, err := p.itemFor(rows[next.Case].Ref, next)
	item.Status = string(Failed)
	item.Detail = "The server could not preview the plan. Its log says why."
	p.add(item)
	return err
}

func (p *preview) itemFor(ref store.Ref, next candidate) (store.BatchCase, error) {
	incidents, errIncidents := json.Marshal(shape.List(next.Incidents))
	effect, errEffect := json.Marshal(BatchEffect{})
	return store.BatchCase{
		BatchID: p.row.ID, Number: p.row.Examined + 1, Ref: ref, Incidents: string(incidents), Effect: string(effect),
	}, errors.Join(errIncidents, errEffect)
}

func (p *preview) add(item store.BatchCase) {
	p.items = append(p.items, item)
	p.givenBytes += len(item.Given)
	p.row.Examined++
	p.row.Selected++
}

// resultOfEarlier is [Ready] unless the batch is previewed again, and has dealt with the case before. A mended
// case may well still match, and a rate that has been divided by ten must not be divided again.
func (p *preview) resultOfEarlier(ctx context.Context, id string) (result, detail string, err error) {
	var earlier []string
	if p.row.Origin != "" {
		earlier, err = p.store.Batches.ResultsSince(ctx, p.row.Origin, id)
	}
	switch {
	case slices.Contains(earlier, string(Applied)) && (p.request.Cases != nil || len(p.request.Set) > 0):
		return string(Unchanged), "It got this remedy from an earlier preview.", err
	case slices.Contains(earlier, string(Excluded)):
		return string(Excluded), "It was left out of an earlier preview.", err
	default:
		return string(Ready), "", err
	}
}

// try uses up the copy c, and fills in how it fares.
func (p *preview) try(ctx context.Context, c *casefile.Case, next candidate, item *store.BatchCase) error {
	// The approver is left nameless, so that four eyes do not stop the preview.
	t := &treatment{
		BatchRequest: p.request, incidents: next.Incidents, formulas: p.formulas,
		proposer: p.row.ProposedBy, giver: p.row.GivenBy, now: p.log.Now().Time,
	}
	if err := p.prepare(ctx, t, p.row.ID, c.ID); err != nil {
		return err
	}
	var wasOpen []string
	if t.Remedy == recovery.Migrate {
		wasOpen = openWork(c)
	}
	err := t.run(c)
	if _, fault := c.Log.Take(); fault != nil {
		return fault
	}
	switch {
	case problem.Is(err, problem.PlanBlocked):
		item.Status = string(Blocked)
		item.Detail = "It would undo something irreversible, which a batch never does. Recover it on its own."
	case err != nil:
		return noteRefusal(item, err)
	case t.changesNothing():
		item.Status = string(Unchanged)
		return nil
	case len(c.Incidents.Open) > 0:
		item.Detail = "Another incident keeps the case halted."
	case t.Remedy == recovery.Retry && effectOf(t.plans).RedoCount == 0:
		item.Detail = "No task failed, so the incident is only closed."
	}
	effect := effectOf(t.plans)
	if t.Remedy == recovery.Migrate && item.Status == string(Ready) {
		effect.NewWork = t.newWork(c, wasOpen, effect.Redo)
	}
	if err := t.describe(item, effect); err != nil || item.Status != string(Ready) {
		return err
	}
	if c.Process.Definition().Approval == process.FourEyes {
		return p.requireFourEyes(t.plans)
	}
	return nil
}

// noteRefusal returns an error that is no refusal.
func noteRefusal(item *store.BatchCase, err error) error {
	if refusal := problem.From(err); refusal != nil {
		item.Status, item.Detail, err = string(Refused), storable(refusal.Message), nil
	}
	return err
}

// describe fills in what the treatment's plans do.
func (t *treatment) describe(item *store.BatchCase, outline BatchEffect) error {
	effect, errEffect := json.Marshal(outline)
	changes, errChanges := encodeUnlessEmpty(changesOf(t.plans))
	given, errGiven := encodeUnlessEmpty(t.workedOut)
	digest, errDigest := digestOf(t.plans)
	item.Effect, item.Changes, item.Given, item.Digest = string(effect), changes, given, digest
	return errors.Join(errEffect, errChanges, errGiven, errDigest)
}

func encodeUnlessEmpty[T any](items []T) (string, error) {
	if len(items) == 0 {
		return "", nil
	}
	text, err := json.Marshal(items)
	return string(text), err
}

func (p *preview) requireFourEyes(plans []*casefile.Plan) error {
	var givers []string
	if err := json.Unmarshal([]byte(p.row.Givers), &givers); err != nil {
		return err
	}
	for _, plan := range plans {
		givers = append(givers, plan.Givers.People()...)
	}
	slices.Sort(givers)
	text, err := json.Marshal(slices.Compact(givers))
	p.row.FourEyes, p.row.Givers = true, string(text)
	return err
}

// sweep must follow the storing of the items, since a case may have been erased after it was copied.
func (p *preview) sweep(ctx context.Context) error {
	var withValues []string
	for _, item := range p.items {
		if item.Changes+item.Given != "" {
			withValues = append(withValues, item.CaseID)
		}
	}
	return p.log.SweepErasedAmong(ctx, withValues)
}

// groups gives those that the store will give once it has the items.
func (p *preview) groups() (groups []store.BatchGroup) {
	place := map[store.BatchGroup]int{}
	for _, c := range p.items {
		g := store.BatchGroup{
			Definition: c.Definition, DefinitionVersion: c.DefinitionVersion,
			Status: c.Status, Detail: c.Detail, Effect: c.Effect,
		}
		if _, seen := place[g]; !seen {
			place[g] = len(groups)
			groups = append(groups, g)
		}
		groups[place[g]].Cases++
	}
	slices.SortStableFunc(groups, func(a, b store.BatchGroup) int { return b.Cases - a.Cases })
	return groups
}
