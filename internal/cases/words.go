package cases

import (
	"regexp"
	"slices"
	"strings"

	textcases "golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	maxSearchBytes, maxSearchWords = 500, 12
	maxListedWords                 = maxSearchBytes / 2 // as many as a search can have, with punctuation between them
	maxWordRunes                   = 64
	// A case with no key is shown as # and this much of the end of its id.
	shownOfID = 8
)

// A word is a UUID, a run of letters and digits, or one character of a script that is written without spaces.
// A run may hold marks, but does not begin with one, such as that which ends an emoji.
const (
	unspaced = `\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}`
	endsRun  = `\p{Z}\p{P}\p{S}\p{C}` + unspaced
)

var wordPattern = regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[` + unspaced + `]|[^\p{M}` + endsRun + `][^` + endsRun + `]*`)

// wordsOf returns a text's words, once each and with their case folded.
// Stored words were made by it, so a change to it needs a migration.
func wordsOf(text string) []string {
	lower := strings.ToLower(norm.NFKC.String(text)) // folding alone would leave İ a second dot
	words := wordPattern.FindAllString(textcases.Fold().String(lower), -1)
	for i, word := range words {
		runes := []rune(word)
		words[i] = string(runes[:min(len(runes), maxWordRunes)])
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// wordRows returns the words by which a search finds an incident.
func wordRows(c *casefile.Case, in store.Incident) []store.Word {
	texts := []string{in.Reason, in.Code, in.CaseKey, in.CaseID, in.CaseID[max(0, len(in.CaseID)-shownOfID):], in.Definition, c.Process.Definition().Title()}
	if in.Activity != "" {
		texts = append(texts, in.Activity, c.Process.Title(in.Activity))
	}
	// People say "4711" for D004711.
	number := in.CaseKey[len(strings.TrimRight(in.CaseKey, "0123456789")):]
	texts = append(texts, number, strings.TrimLeft(number, "0"))
	return mapped(wordsOf(strings.Join(texts, " ")), func(word string) store.Word {
		return store.Word{CaseID: in.CaseID, Number: in.Number, Word: word, Status: in.Status, OpenedAt: in.OpenedAt}
	})
}

// searchWords reads what someone typed into a search.
func searchWords(typed string) ([]string, error) {
	parts := strings.Fields(typed)
	if len(typed) > maxSearchBytes || len(parts) > maxSearchWords || !isText(typed) {
		return nil, problem.InField(problem.InvalidRequest, "q", "A search is text of at most %d words and %d bytes.", maxSearchWords, maxSearchBytes)
	}
	words := wordsOf(typed)
	if len(parts) > 0 && len(words) == 0 {
		return nil, problem.InField(problem.InvalidRequest, "q", "A search needs a letter or a digit.")
	}
	return words, nil
}

// ListedWords reads the words that a request lists in a field, as a search would.
func ListedWords(field string, listed []string) ([]string, error) {
	text := strings.Join(listed, " ")
	words := wordsOf(text)
	isWordless := func(item string) bool { return len(wordsOf(item)) == 0 }
	if len(words) > maxListedWords || !isText(text) || slices.ContainsFunc(listed, isWordless) {
		return nil, problem.InField(problem.InvalidRequest, field, "Give at most %d %s, each with a letter or a digit.", maxListedWords, field)
	}
	return words, nil
}
