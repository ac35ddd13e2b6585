package store

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"
)

// Search narrows incidents further than a [Filter] does.
type Search struct {
	// Terms must all match.
	Terms []Term
	// Exact compares the filter's activity and code as they are, even if they are empty.
	Exact bool
}

// Term is a word to find in an incident's reason, code, activity, definition or case.
type Term struct {
	Text string
	// Titled are the [IncidentGroup.Place]s whose titles hold the word. Their incidents match too.
	Titled []string
}

// IncidentGroup is the incidents that share a definition, an activity and a code.
type IncidentGroup struct {
	Definition, Activity, Code string
	// DefinitionVersion is the latest among them.
	DefinitionVersion int
	Count             int
	Oldest, Newest    Time
	// AllGroups and AllIncidents count the whole list, beyond this page.
	AllGroups, AllIncidents int
}

// Place names the group's definition and activity.
func (g IncidentGroup) Place() string { return g.Definition + " " + g.Activity }

// IncidentGroups lists groups, largest first, after skipping some.
func (s *Store) IncidentGroups(ctx context.Context, f Filter, search Search, skip int) (rows []IncidentGroup, err error) {
	err = s.searched(ctx, f, search).
		Select(`definition, activity, code, MAX(definition_version) AS definition_version, COUNT(*) AS count,
			MIN(opened_at) AS oldest, MAX(opened_at) AS newest,
			COUNT(*) OVER () AS all_groups, CAST(SUM(COUNT(*)) OVER () AS BIGINT) AS all_incidents`).
		Group("definition, activity, code").Order("count DESC, oldest, definition, activity, code").Offset(skip).Find(&rows).Error
	return rows, err
}

// SearchIncidents lists incidents, newest first.
func (s *Store) SearchIncidents(ctx context.Context, f Filter, search Search) (rows []Incident, err error) {
	query := s.searched(ctx, f, search).Order("opened_at DESC, case_id DESC, number DESC")
	if at := f.After; at != nil {
		query = query.Where("(opened_at, case_id, number) < (?, ?, ?)", at.Time, at.CaseID, at.Number)
	}
	err = query.Find(&rows).Error
	return rows, err
}

func (s *Store) searched(ctx context.Context, f Filter, search Search) *gorm.DB {
	query := s.list(ctx, f, "opened_at").Table("incidents").Scopes(equal("status", f.Status), equal("assignee", f.Assignee))
	if search.Exact {
		query = query.Where("activity = ? AND code = ?", f.Activity, f.Code)
	} else {
		query = query.Scopes(equal("activity", f.Activity), withCode(f.Code))
	}
	for _, term := range search.Terms {
		query = query.Scopes(term.matches)
	}
	return query
}

// searchedText takes the C collation from its columns, so both databases lower only its ASCII letters.
const searchedText = `lower(reason || ' ' || code || ' ' || activity || ' ' || definition || ' ' || case_key)`

var literalInLike = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

func (t Term) matches(query *gorm.DB) *gorm.DB {
	// A case with no key is shown as # and the end of its id.
	id := strings.TrimPrefix(t.Text, "#")
	tests, args := []string{"case_id = ?", "substr(case_id, length(case_id) - 7) = ?"}, []any{id, id}
	if len(t.Titled) > 0 {
		tests, args = append(tests, "definition || ' ' || activity IN ?"), append(args, t.Titled)
	}
	for _, spelling := range spellings(t.Text) {
		tests, args = append(tests, searchedText+` LIKE ? ESCAPE '\'`), append(args, "%"+literalInLike.Replace(spelling)+"%")
	}
	return query.Where("("+strings.Join(tests, " OR ")+")", args...)
}

// spellings returns a word as typed, in lower case, in capitals and with a capital, for the letters that SQL does not fold.
func spellings(word string) []string {
	lower := []rune(strings.ToLower(word))
	first := min(len(lower), 1)
	all := []string{word, string(lower), strings.ToUpper(word), strings.ToUpper(string(lower[:first])) + string(lower[first:])}
	for i, spelling := range all {
		all[i] = strings.Map(func(r rune) rune {
			if 'A' <= r && r <= 'Z' {
				return r + 'a' - 'A'
			}
			return r
		}, spelling)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
