package projection

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// notificationTable is the list of rules' messages.
type notificationTable struct{}

func (notificationTable) name() string { return "notifications" }

func (notificationTable) update(change *store.Change, d diff) {
	change.Notifications = notificationRows(d.c, d.was.notifications)
}

func (notificationTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Notification) []string {
		for i := range stored {
			stored[i].DismissedBy = "" // which the log does not say
		}
		return compare(stored, notificationRows(c, 0), func(n store.Notification) any { return n.Number })
	})
}

// erase replaces each message, and dismisses the notifications, which have nothing left to say.
func (t notificationTable) erase(change *store.Change, _ *casefile.Case, by string) {
	addSteps(change,
		store.ReplaceText(t.name(), "message", casefile.ErasedNote),
		store.FillBlanks(t.name(), "dismissed_by", by))
}

// notificationRows returns the rows of a case's notifications after the first few.
func notificationRows(c *casefile.Case, after int) (rows []store.Notification) {
	for i, n := range rules.Of(c).Notifications[after:] {
		rows = append(rows, store.Notification{
			Ref: Ref(c), Number: after + i + 1, Rule: n.Rule, Audience: n.To,
			Message: store.Storable(n.Message), SentAt: store.At(n.At),
		})
	}
	return rows
}
