package projection

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	textcases "golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

const (
	maxWordRunes = 64
	// A case with no key is shown as # and this much of the end of its id.
	shownOfID = 8
)

// wordTable has the words by which a search finds an incident.
type wordTable struct{}

func (wordTable) name() string { return "incident_words" }

func (wordTable) update(change *store.Change, d diff) {
	change.Words = wordRows(d.c, d.incidentsToList())
}

func (wordTable) verify(s store.Snapshot) (check, error) {
	return checkRows(s, func(c *casefile.Case, stored []store.Word) []string {
		label := func(w store.Word) any { return fmt.Sprint("a word of incident ", w.Number) }
		return compare(stored, wordRows(c, c.Incidents.All), label)
	})
}

// erase writes every incident's words anew, which leaves out those of its reason.
func (wordTable) erase(change *store.Change, c *casefile.Case, _ string) {
	change.Words = wordRows(c, c.Incidents.All)
}

func wordRows(c *casefile.Case, incidents []*casefile.Incident) (rows []store.Word) {
	for _, incident := range incidents {
		in := IncidentRow(c, incident)
		for _, word := range WordsOf(searchableText(c.Process, in)) {
			rows = append(rows, store.Word{
				CaseID: in.CaseID, Number: in.Number, Word: word, Status: in.Status, OpenedAt: in.OpenedAt,
			})
		}
	}
	return rows
}

func searchableText(p *process.Process, in store.Incident) string {
	shortID := in.CaseID[max(0, len(in.CaseID)-shownOfID):]
	texts := []string{in.Reason, in.Code, in.CaseKey, in.CaseID, shortID, in.Definition, p.Definition().Title()}
	if in.Activity != "" {
		texts = append(texts, in.Activity, p.Title(in.Activity))
	}
	// People say "4711" for D004711.
	number := in.CaseKey[len(strings.TrimRight(in.CaseKey, "0123456789")):]
	texts = append(texts, number, strings.TrimLeft(number, "0"))
	return strings.Join(texts, " ")
}

// A word is a UUID, a run of letters and digits, or one character of a script that is written without spaces.
// A run may hold marks, but does not begin with one, such as that which ends an emoji.
const (
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
	endsRun  = `\p{Z}\p{P}\p{S}\p{C}` + unspaced
)

var wordPattern = regexp.MustCompile(
	`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[` + unspaced + `]|[^\p{M}` + endsRun + `][^` + endsRun + `]*`)

// WordsOf returns a text's words, once each and with their case folded.
// Stored words were made by it, so a change to it needs a migration.
func WordsOf(text string) []string {
	lower := strings.ToLower(norm.NFKC.String(text)) // folding alone would leave İ a second dot
	words := wordPattern.FindAllString(textcases.Fold().String(lower), -1)
	for i, word := range words {
		runes := []rune(word)
		words[i] = string(runes[:min(len(runes), maxWordRunes)])
	}
	slices.Sort(words)
	return slices.Compact(words)
}
