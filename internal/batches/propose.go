package batches

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// Count returns how many cases a request selects, whatever its remedy.
func (s *Service) Count(ctx context.Context, actor accounts.Actor, req BatchRequest) (int, error) {
	if err := actor.Require(accounts.Recover); err != nil {
		return 0, err
	}
	found, err := s.selected(ctx, req)
	if err != nil {
		return 0, err
	}
	return len(found), nil
}

// Propose previews a remedy on each selected case, and stores that as a batch. No case changes.
func (s *Service) Propose(ctx context.Context, actor accounts.Actor, req BatchRequest) (Batch, error) {
	if err := actor.Require(accounts.Recover); err != nil {
		return Batch{}, err
	}
	if err := req.check(); err != nil {
		return Batch{}, err
	}
	return s.propose(ctx, req, store.Batch{ProposedBy: actor.Name, GivenBy: actor.Name})
}

// ProposeAgain previews the request of a decided batch on the cases that it selects now. Its values keep their giver.
func (s *Service) ProposeAgain(ctx context.Context, actor accounts.Actor, id string) (Batch, error) {
	row, err := s.find(ctx, actor, accounts.Recover, id)
	if err != nil {
		return Batch{}, err
	}
	if row.Status == store.BatchProposed {
		return Batch{}, problem.New(problem.NotReady, "The batch awaits a decision. Approve or reject it first.")
	}
	old, err := showBatch(row, nil)
	if err != nil {
		return Batch{}, err
	}
	if err := old.check(); err != nil { // an erasure may have taken its values
		return Batch{}, err
	}
	return s.propose(ctx, old.BatchRequest, store.Batch{ProposedBy: actor.Name, GivenBy: row.GivenBy, Replaces: row.ID})
}

// propose takes a row that says where the batch comes from, and fills in the rest.
func (s *Service) propose(ctx context.Context, req BatchRequest, row store.Batch) (Batch, error) {
	id, errID := uuid.NewV7()
	found, err := s.selected(ctx, req)
	if err = errors.Join(err, errID); err != nil {
		return Batch{}, err
	}
	if len(found) == 0 {
		return Batch{}, problem.New(problem.InvalidRequest, "No case matches the selection.")
	}
	if req.Fields, err = s.resolvedFor(ctx, found[0], req.Fields); err != nil {
		return Batch{}, err
	}
	request, err := json.Marshal(req)
	if err != nil {
		return Batch{}, problem.InField(problem.InvalidValue, "fields", "A value is not valid JSON.")
	}

	row.ID = id.String()
	row.Status = store.BatchProposed
	row.Request = string(request)
	row.ProposedAt = s.log.Now()
	items, err := s.previewAll(ctx, req, &row, found)
	if err != nil {
		return Batch{}, err
	}

	batch, err := showBatch(row, grouped(items))
	if err != nil {
		return Batch{}, err
	}
	receipt, err := s.log.Receipts().For(ctx, "", batch)
	if err != nil {
		return Batch{}, err
	}
	return batch, s.store.Batches.Add(ctx, row, items, receipt)
}

// previewAll previews a batch on each of its cases, and notes in its row whom four eyes keep from approving it.
func (s *Service) previewAll(
	ctx context.Context, req BatchRequest, row *store.Batch, found []match,
) ([]store.BatchCase, error) {
	items := make([]store.BatchCase, len(found))
	givers := []string{}
	for i, m := range found {
		c, err := s.log.Copy(ctx, m.Case)
		if err != nil {
			return nil, err
		}
		suggestions, err := cases.Suggestions(ctx, s.store, m.Case, row.ID, req.Fields)
		if err != nil {
			return nil, err
		}
		// The approver is left nameless, so that four eyes do not stop the preview.
		t := &treatment{
			BatchRequest: req, incidents: m.Incidents, proposer: row.ProposedBy, giver: row.GivenBy,
			suggestions: suggestions, now: row.ProposedAt.Time, resolve: s.resolver(ctx, req.Fields),
		}
		if items[i], err = preview(c, t); err != nil {
			return nil, err
		}
		items[i].BatchID = row.ID
		items[i].Number = i + 1
		if items[i].Status == store.BatchCaseReady && c.Process.Definition().Approval == process.FourEyes {
			row.FourEyes = true
			for _, plan := range t.plans {
				givers = append(givers, plan.Givers.People()...)
			}
		}
	}
	slices.Sort(givers)
	text, err := json.Marshal(slices.Compact(givers))
	row.Givers = string(text)
	return items, err
}

// preview uses up the copy c.
func preview(c *casefile.Case, t *treatment) (store.BatchCase, error) {
	item := store.BatchCase{
		Ref: projection.Ref(c),
		Seq: c.Log.Seq(), Status: string(Ready),
	}
	err := t.run(c)
	if _, fault := c.Log.Take(); fault != nil {
		return item, fault
	}
	switch refusal := problem.From(err); {
	case problem.Is(err, problem.PlanBlocked):
		item.Status = string(Blocked)
		item.Detail = "It would undo something irreversible, which a batch never does. Recover it on its own."
	case refusal != nil:
		item.Status = string(Refused)
		item.Detail = storable(refusal.Message)
		t.plans = nil
	case err != nil:
		return item, err
	case len(c.Incidents.Open) > 0:
		item.Detail = "Another incident keeps the case halted."
	case t.Remedy == recovery.Retry && effectOf(t.plans).RedoCount == 0:
		item.Detail = "No task failed, so the incident is only closed."
	}
	incidents, errIncidents := json.Marshal(t.incidents)
	effect, errEffect := json.Marshal(effectOf(t.plans))
	item.Incidents = string(incidents)
	item.Effect = string(effect)
	item.Digest, err = digestOf(t.plans)
	return item, errors.Join(err, errIncidents, errEffect)
}

// grouped gives the groups that the store will give once it has the cases.
func grouped(items []store.BatchCase) (groups []store.BatchGroup) {
	place := map[store.BatchGroup]int{}
	for _, c := range items {
		g := store.BatchGroup{
			BatchID: c.BatchID, Definition: c.Definition, DefinitionVersion: c.DefinitionVersion,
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
