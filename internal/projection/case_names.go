package projection

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	textcases "golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// CaseName is the key of a case, or else the end of its id: ids made at the same time begin alike.
func CaseName(id, key string) string { return cmp.Or(key, "#"+id[max(0, len(id)-shownOfID):]) }

// NameParts returns what a case's folded name must contain for a search to find it.
func NameParts(search string) []string {
	parts := strings.Fields(foldName(search))
	slices.Sort(parts)
	return slices.Compact(parts)
}

// foldedName is the name under which the pages list a case, as a search compares it.
// Stored names were made by it, so a change to it needs a migration.
func foldedName(c *casefile.Case) string {
	title := store.Storable(c.Process.Definition().Title())
	return foldName(fmt.Sprintf("%.200s · %s", title, CaseName(c.ID, c.Key)))
}

// foldName goes through upper and lower case first, since folding alone keeps the Turkish İ and ı apart from I and i.
func foldName(text string) string {
	return textcases.Fold().String(strings.ToLower(strings.ToUpper(norm.NFKC.String(text))))
}
