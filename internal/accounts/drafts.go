package accounts

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	draftLife    = 30 * 24 * time.Hour
	listedDrafts = 50
)

// DraftKey names the execution that a draft is for.
type DraftKey struct {
	Case      string
	Execution int
}

// ChangeDraft keeps what a user has typed into a task's form. It outlives their session.
//
// change gets the stored draft, or nil, and returns the one to store, or nil to store nothing.
// It is called again if another request has changed the draft meanwhile.
func (s *Service) ChangeDraft(
	ctx context.Context, user Actor, key DraftKey, change func(url.Values) (url.Values, error),
) error {
	for stored := false; !stored; {
		draft, was, err := s.readDraft(ctx, user, key)
		if err != nil {
			return err
		}
		next, err := change(draft)
		if err != nil || next == nil {
			return err
		}
		row := store.Draft{
			CaseID: key.Case, Execution: key.Execution, UserName: user.Name, Form: next.Encode(), SavedAt: s.now(),
		}
		if draft == nil {
			stored, err = s.store.Drafts.Add(ctx, row)
		} else {
			stored, err = s.store.Drafts.Replace(ctx, row, was)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Draft returns the user's own draft, or nil if they have none.
func (s *Service) Draft(ctx context.Context, user Actor, key DraftKey) (url.Values, error) {
	draft, _, err := s.readDraft(ctx, user, key)
	return draft, err
}

func (s *Service) readDraft(ctx context.Context, user Actor, key DraftKey) (draft url.Values, text string, err error) {
	row, err := s.store.Drafts.Get(ctx, user.Name, key.Case, key.Execution)
	if errors.Is(err, store.ErrNotFound) {
		return nil, "", nil
	} else if err != nil {
		return nil, "", err
	}
	draft, err = url.ParseQuery(row.Form)
	return draft, row.Form, err
}

// Drafts lists the executions for which the user has most recently saved a draft.
func (s *Service) Drafts(ctx context.Context, user Actor) ([]DraftKey, error) {
	return s.DraftsIn(ctx, user, "")
}

// DraftsIn is [Service.Drafts] for one case.
func (s *Service) DraftsIn(ctx context.Context, user Actor, caseID string) ([]DraftKey, error) {
	rows, err := s.store.Drafts.List(ctx, user.Name, caseID, listedDrafts)
	keys := make([]DraftKey, len(rows))
	for i, row := range rows {
		keys[i] = DraftKey{row.CaseID, row.Execution}
	}
	return keys, err
}

// DraftsByExecution returns all of the user's own drafts in a case.
func (s *Service) DraftsByExecution(ctx context.Context, user Actor, caseID string) (map[int]url.Values, error) {
	rows, err := s.store.Drafts.InCase(ctx, user.Name, caseID)
	if err != nil {
		return nil, err
	}
	drafts := make(map[int]url.Values, len(rows))
	for _, row := range rows {
		if drafts[row.Execution], err = url.ParseQuery(row.Form); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

// DiscardDraft deletes the user's own draft, if they have one.
func (s *Service) DiscardDraft(ctx context.Context, user Actor, key DraftKey) error {
	return s.store.Drafts.Drop(ctx, user.Name, key.Case, key.Execution)
}

// DiscardDraftsFor deletes everyone's drafts for an execution that is done.
func (s *Service) DiscardDraftsFor(ctx context.Context, key DraftKey) error {
	return s.store.Drafts.Drop(ctx, "", key.Case, key.Execution)
}

// ForgetOldDrafts deletes the drafts that nobody has touched for 30 days.
func (s *Service) ForgetOldDrafts(ctx context.Context) error {
	return s.store.Drafts.Prune(ctx, s.after(-draftLife))
}
