package cases

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// ruleListing is the part of a [listing] that rules and precedents add.
type ruleListing struct {
	firings, notifications, versions int
	watched                          []*casefile.Incident
	wake                             time.Time
	wakes                            bool
}

func ruleListingOf(c *casefile.Case) ruleListing {
	l := ruleListing{firings: len(c.Firings), notifications: len(c.Notifications), versions: len(c.Versions), watched: slices.Clone(c.Watched)}
	l.wake, l.wakes = c.NextWake()
	return l
}

// addTo adds what has become of the case since. changed are the incidents that opened or were resolved.
func (was ruleListing) addTo(change *store.Change, c *casefile.Case, changed []*casefile.Incident, now store.Time) {
	change.Firings, change.Notifications = firingRows(c, was.firings), notificationRows(c, was.notifications)
	settled := slices.DeleteFunc(was.watched, func(in *casefile.Incident) bool { return in.Outcome == casefile.OutcomePending })
	change.Precedents = precedentRows(c, append(settled, changed...))
	if len(c.Versions) != was.versions && picksCases(c.Process.Definition()) {
		change.Document = &store.Document{CaseID: c.ID, Fields: encodeTyped(c.Run.Document())}
	}
	if due, needed := c.NextWake(); needed && (!was.wakes || !due.Equal(was.wake)) {
		change.Jobs = append(change.Jobs, wakeAt(c.ID, due, now))
	}
}
