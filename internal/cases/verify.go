package cases

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const casesPerSnapshot = 50

// Verify folds every case's log anew and compares the result with each table that
// follows from the log. It calls differs for each difference, with no case's id if it
// is about none, and returns how many cases it checked. It may run beside a server.
func (s *Service) Verify(ctx context.Context, differs func(caseID, what string)) (checked int, err error) {
	for after := ""; ; {
		records, err := s.store.Log.Records(ctx, after, casesPerSnapshot)
		if err != nil {
			return checked, err
		}
		if len(records) == 0 {
			return checked, s.verifyAcrossCases(ctx, differs)
		}
		for _, r := range records {
			switch c, err := s.fold(ctx, r.CaseID, nil, r.Events); {
			case ctx.Err() != nil, store.IsDown(err):
				return checked, cmp.Or(ctx.Err(), err)
			case err != nil:
				differs(r.CaseID, "its log does not fold: "+err.Error())
			default:
				for _, what := range compareRecord(r, c) {
					differs(r.CaseID, what)
				}
			}
			checked, after = checked+1, r.CaseID
		}
	}
}

func (s *Service) verifyAcrossCases(ctx context.Context, differs func(caseID, what string)) error {
	miscounts, err := s.store.Incidents.Miscounts(ctx)
	if err != nil {
		return err
	}
	for _, g := range miscounts {
		differs("", fmt.Sprintf("incident_groups: %d %s incidents of %q are counted for the activity %q and the code %q, and there are %d",
			g.Stored, g.Status, g.Definition, g.Activity, g.Code, g.Actual))
	}
	return s.store.Log.EachOrphan(ctx, func(id, table string) { differs(id, table+": it has rows here, but no events") })
}

// compareRecord names tables and keys, and never a value.
func compareRecord(r store.Record, c *casefile.Case) []string {
	forgetUnlogged(r)
	incidents, words := incidentRows(c, c.Incidents)
	return slices.Concat(
		compareRows("cases", r.Cases, []store.Case{caseRow(c)}, func(store.Case) any { return "the case" }),
		compareRows("incidents", r.Incidents, incidents, func(in store.Incident) any { return in.Number }),
		compareRows("incident_words", r.Words, words, func(w store.Word) any { return fmt.Sprint("a word of incident ", w.Number) }),
		compareRows("tasks", r.Tasks, taskRows(c), func(t store.Task) any { return fmt.Sprintf("the %s %q", t.Kind, t.Node) }),
		compareRows("holds", r.Holds, holdRows(c), func(h store.Hold) any { return fmt.Sprintf("the resource %q", h.Resource) }),
		compareRows("firings", r.Firings, firingRows(c, 0), func(f store.Firing) any { return f.Number }),
		compareRows("notifications", r.Notifications, notificationRows(c, 0), func(n store.Notification) any { return n.Number }),
		compareRows("precedents", r.Precedents, precedentRows(c, c.Incidents), func(p store.Precedent) any { return p.Incident }),
		compareRows("documents", r.Documents, documentRows(c, r.Documents), func(store.Document) any { return "the case" }),
		unerased(c, r.Events))
}

// forgetUnlogged clears what the log has no say in.
func forgetUnlogged(r store.Record) {
	for i := range r.Notifications {
		r.Notifications[i].DismissedBy = ""
	}
	for i := range r.Precedents {
		p := &r.Precedents[i]
		p.Annotation, p.AnnotatedBy, p.RetiredAt = "", "", store.Time{}
	}
	for i := range r.Tasks {
		r.Tasks[i].Since = store.Time{}
	}
}

// documentRows returns the copy of its document that a case should have. Unless its
// commands keep one it needs none, and one as of an earlier event is never read.
func documentRows(c *casefile.Case, stored []store.Document) []store.Document {
	current := store.Document{CaseID: c.ID, Fields: encodeTyped(c.Run.Document())}
	switch {
	case c.IsErased(), picksCases(c.Process.Definition()) && len(c.Versions) > 0:
		return []store.Document{current}
	case len(stored) == 0 || (stored[0].Seq > 0 && stored[0].Seq < c.Seq()):
		return stored
	default:
		current.Seq = c.Seq()
		return []store.Document{current}
	}
}

func unerased(c *casefile.Case, events []store.Event) (differences []string) {
	if !c.IsErased() {
		return nil
	}
	for _, e := range events {
		if outline, err := outlinePayload(c, e); err != nil || outline != e.Payload {
			differences = append(differences, fmt.Sprintf("events: the row for %d has values or a note, but the case is erased", e.Seq))
		}
	}
	return differences
}

// compareRows calls a stored row damaged if one with its name is missing.
func compareRows[R comparable](table string, stored, folded []R, name func(R) any) (differences []string) {
	note := func(row R, what string) {
		differences = append(differences, fmt.Sprintf("%s: the row for %v %s", table, name(row), what))
	}
	extra := without(stored, folded)
	for _, row := range without(folded, stored) {
		if i := slices.IndexFunc(extra, func(other R) bool { return name(other) == name(row) }); i >= 0 {
			extra = slices.Delete(extra, i, i+1)
			note(row, "differs from the log")
		} else {
			note(row, "is missing")
		}
	}
	for _, row := range extra {
		note(row, "has nothing behind it in the log")
	}
	return differences
}
