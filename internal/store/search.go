package store

import (
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"gorm.io/gorm"
)

// commonWord is where counting a word's incidents stops.
const commonWord = 1000

// Word is one of those by which a search finds an incident.
type Word struct {
	CaseID   string
	Number   int
	Word     string
	Status   string
	OpenedAt Time
}

// TableName tells GORM where words are kept.
func (Word) TableName() string { return "incident_words" }

// Search narrows incidents further than a [Filter] does.
type Search struct {
	// Words must all be the incident's, and each of Prefixes must begin one of its words.
	Words, Prefixes []string
	// Exact compares the filter's activity and code as they are, even if they are empty.
	Exact bool
}

// HasWords reports whether the search asks for any word, whole or not.
func (s Search) HasWords() bool { return len(s.Words)+len(s.Prefixes) > 0 }

// SearchFor takes a word that no incident of the status has for the beginning of one. An empty status means any.
func (s *Incidents) SearchFor(ctx context.Context, status string, words []string) (search Search, err error) {
	for _, word := range words {
		switch n, err := s.count(ctx, statusesOf(status), term{word: word}, 1); {
		case err != nil:
			return search, err
		case n > 0:
			search.Words = append(search.Words, word)
		default:
			search.Prefixes = append(search.Prefixes, word)
		}
	}
	return search, nil
}

func statusesOf(status string) []string {
	if status == "" {
		return []string{"open", "resolved"}
	}
	return []string{status}
}

// Search lists incidents, newest first.
//
// With words, it walks the incidents of the rarest from the newest until it has enough.
func (s *Incidents) Search(ctx context.Context, f Filter, search Search) (rows []Incident, err error) {
	if !search.HasWords() {
		err = s.matching(ctx, f, search.Exact).Scopes(newestFirst("opened_at", f.After)).Find(&rows).Error
		return rows, err
	}
	f.InRanges = f.InRanges.walked()
	statuses := statusesOf(f.Status)
	terms, err := s.rarestFirst(ctx, statuses, search)
	if err != nil {
		return nil, err
	}
	var walks []*gorm.DB
	for _, status := range statuses {
		// Both planners take a scalar subquery row by row, where they might scan a table for a join.
		walk := s.db.read(ctx).Table("incident_words AS w").Distinct("opened_at, case_id, number").Limit(f.Limit).
			Where("status = ?", status).Scopes(terms[0].matches, newestFirst("opened_at", f.After))
		for _, t := range terms[1:] {
			walk = walk.Where("(?) = 1", s.db.read(ctx).Table("incident_words").Scopes(ofWalkedIncident, t.matches))
		}
		walks = append(walks, walk.Where("(?) = 1", s.matching(ctx, f, search.Exact).Scopes(ofWalkedIncident)))
	}
	found := s.db.merge(ctx, walks, "opened_at DESC, case_id DESC, number DESC", f.Limit).Select("case_id, number")
	err = s.db.read(ctx).Where("(case_id, number) IN (?)", found).
		Scopes(newestFirst("opened_at", nil)).Find(&rows).Error
	return rows, err
}

func ofWalkedIncident(query *gorm.DB) *gorm.DB {
	return query.Select("1").Where("case_id = w.case_id AND number = w.number").Limit(1)
}

// term is a word of a search.
type term struct {
	word      string
	isPrefix  bool
	incidents int // up to commonWord
}

func (t term) matches(query *gorm.DB) *gorm.DB {
	if t.isPrefix {
		return query.Where("word > ? AND word < ?", t.word, t.word+string(utf8.MaxRune))
	}
	return query.Where("word = ?", t.word)
}

// count counts the incidents of a term, up to a limit.
func (s *Incidents) count(ctx context.Context, statuses []string, t term, limit int) (n int, err error) {
	some := s.db.read(ctx).Table("incident_words").Select("1").
		Where("status IN ?", statuses).Scopes(t.matches).Order("status, word").Limit(limit)
	err = s.db.read(ctx).Raw("SELECT COUNT(*) FROM (?) AS some_words", some).Row().Scan(&n)
	return n, err
}

func (s *Incidents) rarestFirst(ctx context.Context, statuses []string, search Search) (terms []term, err error) {
	for i, word := range slices.Concat(search.Words, search.Prefixes) {
		t := term{word: word, isPrefix: i >= len(search.Words)}
		if t.incidents, err = s.count(ctx, statuses, t, commonWord); err != nil {
			return nil, err
		}
		if t.isPrefix {
			t.incidents++ // among equals it goes last, since its incidents must be sorted
		}
		terms = append(terms, t)
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.incidents, b.incidents) })
	return terms, nil
}
