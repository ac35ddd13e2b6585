package projection

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

// documentTable has copies of cases' fields, by which rules and signals choose among cases without folding them.
type documentTable struct{}

func (documentTable) name() string { return "documents" }

func (documentTable) update(change *store.Change, d diff) {
	if len(d.c.Versions.All) != d.was.versions && picksCases(d.c.Process.Definition()) {
		change.Document = new(currentDocument(d.c))
	}
}

func (documentTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Document) []string {
		return compare(stored, documentRows(c, stored), func(store.Document) any { return "the case" })
	})
}

// erase stores a copy that stays for good, so that one made before the erasure cannot be stored after it.
func (documentTable) erase(change *store.Change, c *casefile.Case, _ string) {
	change.Document = new(currentDocument(c))
}

// picksCases reports whether a definition's own rules choose among its cases by their fields.
// Its commands then keep a copy of each document. No other definition pays for that.
func picksCases(def process.Definition) bool {
	return slices.ContainsFunc(def.Rules, func(r process.Rule) bool {
		reachesOwnCases := r.For != nil && r.For.Definition == def.Key
		countsFromSignal := r.Trigger.Since != nil && r.Trigger.Since.Signal != ""
		return reachesOwnCases || r.Trigger.Signal != "" || countsFromSignal
	})
}

// currentDocument returns the copy that a case's commands keep current.
func currentDocument(c *casefile.Case) store.Document {
	return store.Document{CaseID: c.ID, Fields: encodeValues(c.Run.SeenByRules(nil))}
}

// DocumentCopy returns a copy to store outside any command. It is read only until the case's next event.
func DocumentCopy(c *casefile.Case) store.Document {
	document := currentDocument(c)
	document.Seq = c.Log.Seq()
	return document
}

// documentRows returns the copy of its document that a case should have. Unless its
// commands keep one it needs none, and one as of an earlier event is never read.
func documentRows(c *casefile.Case, stored []store.Document) []store.Document {
	switch {
	case c.IsErased(), picksCases(c.Process.Definition()) && len(c.Versions.All) > 0:
		return []store.Document{currentDocument(c)}
	case len(stored) == 0 || (stored[0].Seq > 0 && stored[0].Seq < c.Log.Seq()):
		return stored
	default:
		return []store.Document{DocumentCopy(c)}
	}
}
