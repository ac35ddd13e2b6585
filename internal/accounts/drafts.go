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

// SaveDraft keeps what a user has typed into a task's form. It outlives their session.
func (s *Service) SaveDraft(ctx context.Context, user Actor, key DraftKey, form url.Values) error {
	return s.store.Drafts.Save(ctx, store.Draft{
		CaseID: key.Case, Execution: key.Execution, UserName: user.Name, Form: form.Encode(), SavedAt: s.now(),
	})
}

// Draft returns the user's own draft, or nil if they have none.
func (s *Service) Draft(ctx context.Context, user Actor, key DraftKey) (url.Values, error) {
	row, err := s.store.Drafts.Get(ctx, user.Name, key.Case, key.Execution)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return url.ParseQuery(row.Form)
}

// Drafts lists the executions for which the user has most recently saved a draft.
func (s *Service) Drafts(ctx context.Context, user Actor) ([]DraftKey, error) {
	rows, err := s.store.Drafts.List(ctx, user.Name, listedDrafts)
	keys := make([]DraftKey, len(rows))
	for i, row := range rows {
		keys[i] = DraftKey{row.CaseID, row.Execution}
	}
	return keys, err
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
