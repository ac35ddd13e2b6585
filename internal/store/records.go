package store

import (
	"context"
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

// Records returns, in order, the records of the next cases after an id that have events.
func (s *Log) Records(ctx context.Context, after string, limit int) (records []Record, err error) {
	err = s.db.snapshot(ctx, func(tx *gorm.DB) error {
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
func (s *Log) EachOrphan(ctx context.Context, visit func(caseID, table string)) error {
	for _, table := range []string{
		"cases", "incidents", "incident_words", "tasks", "holds", "firings", "notifications", "precedents", "documents",
		"hooks", "batch_cases",
	} {
		var ids []string
		err := s.db.read(ctx).Table(table+" AS t").Distinct("case_id").Order("case_id").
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
