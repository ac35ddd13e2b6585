package cases

import (
	"time"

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

// NotificationOf shows a row of the list of notifications.
func NotificationOf(n store.Notification) Notification {
	return Notification{n.Number, RefOf(n.Ref), n.Rule, n.Audience, n.Message, n.SentAt.Time, n.DismissedBy}
}
