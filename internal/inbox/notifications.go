package inbox

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// NotificationFilter narrows the list of notifications. Their status is new or dismissed.
type NotificationFilter struct {
	lists.Filter
	Mine bool `query:"mine" doc:"Only those to the caller's role and groups. A worker gets no others in any case."`
}

// Notifications lists notifications, newest first.
func (s *Service) Notifications(
	ctx context.Context, actor accounts.Actor, f NotificationFilter,
) (page lists.Page[cases.Notification], err error) {
	if err := cmp.Or(actor.Require(accounts.ReadDefinitions), f.RequireStatus("new", "dismissed")); err != nil {
		return page, err
	}
	query := f.Query()
	if (f.Mine || !actor.May(accounts.ReadCases)) && !actor.May(accounts.Administer) {
		query.Groups = audiences(actor)
	}
	return lists.Stored(ctx, f.Paging, query, s.store.Notifications.List, cases.NotificationOf)
}

// audiences leaves out a group with the name of a role, whose messages may hold what its members must not see.
func audiences(actor accounts.Actor) []string {
	isRole := func(group string) bool { return slices.Contains(accounts.Roles(), accounts.Role(group)) }
	return append(slices.DeleteFunc(slices.Clone(actor.Groups), isRole), string(actor.Role))
}

// MayDismiss reports whether the actor is among a notification's audience, or is an operator.
func MayDismiss(actor accounts.Actor, audience string) bool {
	return actor.May(accounts.Recover) || slices.Contains(audiences(actor), audience)
}

// Dismiss takes a notification out of the inbox of all whom it is for.
func (s *Service) Dismiss(ctx context.Context, actor accounts.Actor, id string, n int) (cases.Notification, error) {
	row, err := s.store.Notifications.Get(ctx, id, n)
	if errors.Is(err, store.ErrNotFound) || (err == nil && !MayDismiss(actor, row.Audience)) {
		return cases.Notification{}, problem.New(problem.NotFound, "This case has no notification %d for you.", n)
	} else if err != nil {
		return cases.Notification{}, err
	}
	row.DismissedBy = cmp.Or(row.DismissedBy, actor.Name)
	return cases.NotificationOf(row), s.store.Notifications.Dismiss(ctx, row)
}
