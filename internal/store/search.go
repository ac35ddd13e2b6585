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
	// Words must all be the incident's. One that no incident of the filter's status
	// has stands for all that begin with it.
	Words []string
	// Exact compares the filter's activity and code as they are, even if they are empty.
	Exact bool
}

// SearchIncidents lists incidents, newest first.
//
// With words, it walks the incidents of the rarest from the newest until it has enough.
func (s *Store) SearchIncidents(ctx context.Context, f Filter, search Search) (rows []Incident, err error) {
	if len(search.Words) == 0 {
		err = s.incidents(ctx, f, search.Exact).Scopes(newestFirst("opened_at", f.After)).Find(&rows).Error
		return rows, err
	}
	statuses := []string{"open", "resolved"}
	if f.Status != "" {
		statuses = []string{f.Status}
	}
	terms, err := s.rarestFirst(ctx, statuses, search.Words)
	if err != nil {
		return nil, err
	}
	var walks []*gorm.DB
	for _, status := range statuses {
		// Both planners take a scalar subquery row by row, where they might scan a table for a join.
		walk := s.read(ctx).Table("incident_words AS w").Distinct("opened_at, case_id, number").Limit(f.Limit).
			Where("status = ?", status).Scopes(terms[0].matches, newestFirst("opened_at", f.After))
		for _, t := range terms[1:] {
			walk = walk.Where("(?) = 1", s.read(ctx).Table("incident_words").Scopes(ofWalkedIncident, t.matches))
		}
		walks = append(walks, walk.Where("(?) = 1", s.incidents(ctx, f, search.Exact).Scopes(ofWalkedIncident)))
	}
	found := s.merge(ctx, walks, "opened_at DESC, case_id DESC, number DESC", f.Limit).Select("case_id, number")
	err = s.read(ctx).Where("(case_id, number) IN (?)", found).Scopes(newestFirst("opened_at", nil)).Find(&rows).Error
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

func (s *Store) rarestFirst(ctx context.Context, statuses, words []string) ([]term, error) {
	count := func(t *term) error {
		some := s.read(ctx).Table("incident_words").Select("1").Where("status IN ?", statuses).Scopes(t.matches).
			Order("status, word").Limit(commonWord)
		return s.read(ctx).Raw("SELECT COUNT(*) FROM (?) AS some_words", some).Row().Scan(&t.incidents)
	}
	terms := make([]term, len(words))
	for i, word := range words {
		t := &terms[i]
		t.word = word
		err := count(t)
		if t.isPrefix = t.incidents == 0; err == nil && t.isPrefix {
			err = count(t)
			t.incidents++ // among equals it goes last, since its incidents must be sorted
		}
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.incidents, b.incidents) })
	return terms, nil
}
