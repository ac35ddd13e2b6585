package store

import (
	"context"
	"math"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// crowdedRange is the number of cases from which it is quicker to walk a list than to sort them all.
const crowdedRange = 10_000

// IndexedField is a field of a definition, in any of its versions.
type IndexedField struct{ Definition, Field string }

// FieldValue says where a case's value of a field sorts, as of its event Seq.
type FieldValue struct {
	CaseID string
	IndexedField
	Seq     int
	SortKey string
}

// KeyRange is the sort keys from one up to another, which is left out.
type KeyRange struct{ From, To string }

// FieldValues is the index of the fields by which cases have been chosen.
type FieldValues struct{ db *database }

// behind selects the cases whose row is missing, or older than their log.
func (s *FieldValues) behind(ctx context.Context, field string) *gorm.DB {
	return s.db.read(ctx).Table("cases").Where(`
		COALESCE((SELECT seq FROM field_values WHERE case_id = cases.case_id AND field = ?), 0)
			< (SELECT MAX(seq) FROM events WHERE case_id = cases.case_id)`, field)
}

// Behind lists the cases for which a field's index is out of date, oldest first. A nil position is the beginning.
func (s *FieldValues) Behind(ctx context.Context, f IndexedField, after *Position, limit int) (at []Position, err error) {
	query := s.behind(ctx, f.Field).Where("definition = ?", f.Definition)
	if after != nil {
		query = query.Where("(started_at, case_id) > (?, ?)", after.Time, after.CaseID)
	}
	err = query.Select("started_at AS time, case_id").Order("started_at, case_id").Limit(limit).Scan(&at).Error
	return at, err
}

// BehindAmong is [FieldValues.Behind] for some cases, of any definition.
func (s *FieldValues) BehindAmong(ctx context.Context, f IndexedField, ids []string) (at []Position, err error) {
	// Given the bare column, SQLite would walk the index of the whole definition.
	err = s.behind(ctx, f.Field).Where("case_id IN ? AND definition || '' = ?", ids, f.Definition).
		Select("started_at AS time, case_id").Scan(&at).Error
	return at, err
}

// Put stores rows of one field. One never replaces a newer.
func (s *FieldValues) Put(ctx context.Context, rows []FieldValue) error {
	// The order is that of the locks, so that two servers do not wait for each other.
	slices.SortFunc(rows, func(a, b FieldValue) int { return strings.Compare(a.CaseID, b.CaseID) })
	return s.db.write(ctx, func(tx *gorm.DB) error {
		return insert(tx, rows, clause.OnConflict{
			Columns:   []clause.Column{{Name: "case_id"}, {Name: "field"}},
			DoUpdates: clause.AssignmentColumns([]string{"seq", "sort_key"}),
			Where:     clause.Where{Exprs: []clause.Expression{gorm.Expr("field_values.seq < excluded.seq")}},
		})
	})
}

// InRanges narrows a list to the cases that an index has in some ranges. Nil narrows nothing.
type InRanges struct {
	field  IndexedField
	ranges []KeyRange
	// isWalked has the list read in its own order, and each of its rows looked up in the index.
	isWalked bool
}

// InRanges takes ranges that do not overlap.
func (s *FieldValues) InRanges(ctx context.Context, f IndexedField, ranges []KeyRange) (*InRanges, error) {
	in := &InRanges{field: f, ranges: ranges}
	if len(ranges) == 0 {
		in.ranges = []KeyRange{{}}
	}
	var n int
	const count = "SELECT COUNT(*) FROM (SELECT 1 FROM (?) AS found LIMIT ?) AS some_found"
	err := s.db.read(ctx).Raw(count, in.cases(), crowdedRange).Row().Scan(&n)
	in.isWalked = n == crowdedRange
	return in, err
}

// cases selects their ids. Each range reads its own part of the index, where an OR might read all of it.
func (in *InRanges) cases() clause.Expr {
	const one = "SELECT case_id FROM field_values WHERE definition = ? AND field = ? AND sort_key >= ? AND sort_key < ?"
	var args []any
	for _, r := range in.ranges {
		args = append(args, in.field.Definition, in.field.Field, r.From, r.To)
	}
	return gorm.Expr(strings.Join(slices.Repeat([]string{one}, len(in.ranges)), " UNION ALL "), args...)
}

// walked is for a query that has another way to find its rows.
func (in *InRanges) walked() *InRanges {
	if in == nil {
		return nil
	}
	return &InRanges{field: in.field, ranges: in.ranges, isWalked: true}
}

// narrow takes a query of a table that has the column case_id.
func (in *InRanges) narrow(query *gorm.DB, table string) *gorm.DB {
	if in == nil {
		return query
	}
	if !in.isWalked {
		// A limit keeps both planners from merging this with the list, whose order would tempt them to walk it.
		const rows = " AS t WHERE t.case_id = found.case_id LIMIT ?) AS "
		return query.Table("(SELECT t.* FROM (?) AS found CROSS JOIN "+table+rows+table, in.cases(), math.MaxInt32)
	}
	args := []any{in.field.Field}
	for _, r := range in.ranges {
		args = append(args, r.From, r.To)
	}
	inAny := strings.Join(slices.Repeat([]string{"(sort_key >= ? AND sort_key < ?)"}, len(in.ranges)), " OR ")
	return query.Where(
		"(SELECT 1 FROM field_values WHERE case_id = "+table+".case_id AND field = ? AND ("+inAny+")) = 1", args...)
}
