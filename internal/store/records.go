package store

import (
	"context"
	"database/sql"
	"errors"

	"gorm.io/gorm"
)

// Record is a case's log with every row that follows from it, as of one moment.
type Record struct {
	CaseID string
	Events []Event

	Cases         []Case
	Incidents     []Incident
	Words         []Word
	Tasks         []Task
	Holds         []Hold
	Firings       []Firing
	Notifications []Notification
	Precedents    []Precedent
	Documents     []Document
}

// snapshot runs fn on the store as it is at fn's first query. It holds up no writer.
func (s *Store) snapshot(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return s.read(ctx).Transaction(fn, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
}

// Records returns, in order, the records of the next cases after an id that have events.
func (s *Store) Records(ctx context.Context, after string, limit int) (records []Record, err error) {
	err = s.snapshot(ctx, func(tx *gorm.DB) error {
		var ids []string
		err := tx.Table("events").Distinct("case_id").Where("case_id > ?", after).Order("case_id").Limit(limit).Pluck("case_id", &ids).Error
		if err != nil || len(ids) == 0 {
			return err
		}
		records = make([]Record, len(ids))
		of := map[string]*Record{}
		for i, id := range ids {
			records[i].CaseID, of[id] = id, &records[i]
		}
		tx = tx.Where("case_id IN ?", ids).Session(&gorm.Session{})
		return errors.Join(
			deal(tx.Order("case_id, seq"), func(row Event) *[]Event { return &of[row.CaseID].Events }),
			deal(tx, func(row Case) *[]Case { return &of[row.CaseID].Cases }),
			deal(tx, func(row Incident) *[]Incident { return &of[row.CaseID].Incidents }),
			deal(tx, func(row Word) *[]Word { return &of[row.CaseID].Words }),
			deal(tx, func(row Task) *[]Task { return &of[row.CaseID].Tasks }),
			deal(tx, func(row Hold) *[]Hold { return &of[row.CaseID].Holds }),
			deal(tx, func(row Firing) *[]Firing { return &of[row.CaseID].Firings }),
			deal(tx, func(row Notification) *[]Notification { return &of[row.CaseID].Notifications }),
			deal(tx, func(row Precedent) *[]Precedent { return &of[row.CaseID].Precedents }),
			deal(tx, func(row Document) *[]Document { return &of[row.CaseID].Documents }))
	})
	return records, err
}

// deal adds each row that the query finds in T's table to the pile that it belongs on.
func deal[T any](query *gorm.DB, pileOf func(T) *[]T) error {
	var rows []T
	err := query.Find(&rows).Error
	for _, row := range rows {
		pile := pileOf(row)
		*pile = append(*pile, row)
	}
	return err
}

// EachOrphan visits every case that has no events, with each table that has rows of it.
func (s *Store) EachOrphan(ctx context.Context, visit func(caseID, table string)) error {
	for _, table := range []string{
		"cases", "incidents", "incident_words", "tasks", "holds", "firings", "notifications", "precedents", "documents",
		"hooks", "batch_cases",
	} {
		var ids []string
		err := s.read(ctx).Table(table+" AS t").Distinct("case_id").Order("case_id").
			Where("NOT EXISTS (SELECT 1 FROM events WHERE events.case_id = t.case_id)").Pluck("case_id", &ids).Error
		if err != nil {
			return err
		}
		for _, id := range ids {
			visit(id, table)
		}
	}
	return nil
}

// Miscount is a group of the inbox whose stored count is not the number of its incidents.
type Miscount struct {
	Status, Definition, Activity, Code string
	Stored, Actual                     int
}

// Miscounts lists the groups whose count is wrong, or that are empty and have a row.
func (s *Store) Miscounts(ctx context.Context) (rows []Miscount, err error) {
	const group = "status, definition, activity, code"
	err = s.read(ctx).Raw(`
		SELECT ` + group + `, CAST(SUM(said) AS BIGINT) AS stored, CAST(SUM(found) AS BIGINT) AS actual FROM (
			SELECT ` + group + `, incidents AS said, 0 AS found FROM incident_groups
			UNION ALL SELECT ` + group + `, 0, COUNT(*) FROM incidents GROUP BY ` + group + `
		) AS counts GROUP BY ` + group + ` HAVING SUM(said) <> SUM(found) OR SUM(found) = 0 ORDER BY ` + group).Scan(&rows).Error
	return rows, err
}
