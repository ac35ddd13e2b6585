package cases

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Notification is a rule's message to a role or a group.
type Notification struct {
	ID int `json:"id" doc:"Its number within its case."`
	Ref
	Rule        string    `json:"rule"`
	To          string    `json:"to"`
	Message     string    `json:"message"`
	Time        time.Time `json:"time"`
	DismissedBy string    `json:"dismissed_by,omitempty"`
}

// NotificationFilter narrows the list of notifications. Their status is new or dismissed.
type NotificationFilter struct {
	Filter
	Mine bool `query:"mine" doc:"Only those to the caller's role and groups. A worker gets no others in any case."`
}

// Notifications lists notifications, newest first.
func (s *Service) Notifications(ctx context.Context, actor accounts.Actor, f NotificationFilter) (page Page[Notification], err error) {
	if err := cmp.Or(actor.Require(accounts.ReadDefinitions), f.requireStatus("new", "dismissed")); err != nil {
		return page, err
	}
	var query store.Filter
	if (f.Mine || !actor.May(accounts.ReadCases)) && !actor.May(accounts.Administer) {
		query.Groups = audiences(actor)
	}
	return listedPage(ctx, f.Filter, query, s.store.Notifications.List, showNotification)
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
func (s *Service) Dismiss(ctx context.Context, actor accounts.Actor, id string, n int) (Notification, error) {
	row, err := s.store.Notifications.Get(ctx, id, n)
	if errors.Is(err, store.ErrNotFound) || (err == nil && !MayDismiss(actor, row.Audience)) {
		return Notification{}, problem.New(problem.NotFound, "This case has no notification %d for you.", n)
	} else if err != nil {
		return Notification{}, err
	}
	row.DismissedBy = cmp.Or(row.DismissedBy, actor.Name)
	return showNotification(row), s.store.Notifications.Dismiss(ctx, row)
}

func showNotification(n store.Notification) Notification {
	return Notification{n.Number, showRef(n.Ref), n.Rule, n.Audience, n.Message, n.SentAt.Time, n.DismissedBy}
}

// notificationRows returns the rows of a case's notifications after the first few.
func notificationRows(c *casefile.Case, after int) (rows []store.Notification) {
	for i, n := range c.Notifications[after:] {
		rows = append(rows, store.Notification{
			Ref: refRow(c), Number: after + i + 1, Rule: n.Rule, Audience: n.To, Message: storable(n.Message), SentAt: store.At(n.At),
		})
	}
	return rows
}
