package cases

import (
	"context"
	"errors"
	"fmt"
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

// ruleRows is what the store holds of a case's rules and precedents.
type ruleRows struct {
	firings       []store.Firing
	notifications []store.Notification
	precedents    []store.Precedent
	document      store.Document
}

func (s *Service) ruleRowsOf(ctx context.Context, id string) (rows ruleRows, err error) {
	var errs [4]error
	rows.firings, errs[0] = s.store.Firings(ctx, store.Filter{CaseID: id, Limit: -1})
	rows.notifications, errs[1] = s.store.Notifications(ctx, store.Filter{CaseID: id, Limit: -1})
	rows.precedents, errs[2] = s.store.CasePrecedents(ctx, id)
	if rows.document, errs[3] = s.store.Document(ctx, id); errors.Is(errs[3], store.ErrNotFound) {
		errs[3] = nil
	}
	return rows, errors.Join(errs[:]...)
}

// compare leaves out what operators have added, which is not in the log.
func (rows ruleRows) compare(c *casefile.Case) (differences []string) {
	for i := range rows.notifications {
		rows.notifications[i].DismissedBy = ""
	}
	for i := range rows.precedents {
		p := &rows.precedents[i]
		p.Annotation, p.AnnotatedBy, p.RetiredAt = "", "", store.Time{}
	}
	if d := rows.document; d.CaseID != "" && (d.Seq == 0 || d.Seq == c.Seq()) && d.Fields != encodeTyped(c.Run.Document()) {
		differences = append(differences, "the copy of its document differs from the log")
	}
	return slices.Concat(differences,
		compareRows("firing", rows.firings, firingRows(c, 0), func(f store.Firing) string { return fmt.Sprint(" ", f.Number) }),
		compareRows("notification", rows.notifications, notificationRows(c, 0), func(n store.Notification) string { return fmt.Sprint(" ", n.Number) }),
		compareRows("precedent", rows.precedents, precedentRows(c, c.Incidents), func(p store.Precedent) string { return fmt.Sprint(" ", p.Incident) }))
}
