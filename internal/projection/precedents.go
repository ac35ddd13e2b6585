package projection

import (
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// precedentTable has the resolved incidents, as later ones are compared with them.
// It has only digests of long values, since every retry of an activity would store its inputs again.
type precedentTable struct{}

func (precedentTable) name() string { return "precedents" }

// update adds the incidents that were resolved, and writes those again whose outcome has become known.
func (precedentTable) update(change *store.Change, d diff) {
	change.Precedents = precedentRows(d.c, eachOnce(d.c.Incidents.Settled[d.was.outcomes:], d.incidents))
}

func (precedentTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Precedent) []string {
		for i := range stored { // the log does not have what operators said
			stored[i].Annotation = ""
			stored[i].AnnotatedBy = ""
			stored[i].RetiredBy = ""
			stored[i].RetiredAt = store.Time{}
			if values, err := DecodeValues(stored[i].Values); err == nil { // a stored row may have them whole
				stored[i].Values = encodeValues(values.Abridged())
			}
		}
		return compare(stored, precedentRows(c, c.Incidents.All), func(p store.Precedent) any { return p.Incident })
	})
}

// erase deletes the rows: without its values, a precedent cannot be compared.
func (t precedentTable) erase(change *store.Change, _ *casefile.Case, _ string) {
	addSteps(change, store.DeleteRows(t.name()))
}

// precedentRows returns the rows of those incidents that are resolved. An erased case sets no precedent.
func precedentRows(c *casefile.Case, incidents []*casefile.Incident) (rows []store.Precedent) {
	for _, in := range incidents {
		if in.IsOpen() || c.IsErased() {
			continue
		}
		row := store.Precedent{
			Ref: Ref(c), Incident: in.Number, Activity: in.Situation.Activity, Code: in.Code,
			Values: encodeValues(in.Situation.Values.Abridged()), Outcome: string(in.Outcome), ResolvedAt: store.At(in.ResolvedAt),
		}
		if plan := in.ResolvedBy; plan != nil {
			row.Remedy = string(plan.Remedy)
			row.Note = store.Storable(plan.Note)
			if plan.Point != 0 {
				row.PointActivity = plan.PointActivity
			}
		}
		rows = append(rows, row)
	}
	return rows
}
