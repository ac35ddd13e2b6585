package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ErrConflict means that someone else wrote first. Nothing was stored: catch up and decide again.
var ErrConflict = errors.New("written by someone else meanwhile")

// rowsPerInsert keeps a statement under both databases' limits on parameters.
const rowsPerInsert = 500

// Event is one entry of a case's log.
type Event struct {
	CaseID                 string
	Seq                    int
	Type                   string
	Actor, OnBehalfOf      string
	OccurredAt, RecordedAt Time
	Fact, Payload          string
}

// Change is all that one command does to one case.
type Change struct {
	CaseID string
	Events []Event

	// NewCase is set when the case begins, and Status when its status changes.
	NewCase *Case
	Status  string
	// Incidents are added or replaced.
	Incidents           []Incident
	DropTasks, AddTasks []Task

	DropHolds, AddHolds []Hold

	Firings       []Firing
	Notifications []Notification
	// Precedents are added, or get their outcome.
	Precedents []Precedent
	Document   *Document

	Hooks   []Hook
	Receipt *Receipt
	// BatchCase is the result of the batch that made the change. It must have had none.
	BatchCase *BatchCase

	// Notices reach each webhook that wants them in this order.
	Notices []Notice
	Jobs    []Job

	// Erasure is set when the case's values and notes are to go.
	Erasure *Erasure
}

// Append stores a change, whole or not at all, and returns once it is durable.
// It returns [ErrConflict] if the log already has one of the events' numbers,
// [ErrDuplicate] if a new case's key is taken, and [ErrAnswered] if the receipt's is.
func (s *Store) Append(ctx context.Context, c Change) error {
	return s.write(ctx, func(tx *gorm.DB) error {
		// The events go first: they are the lock that orders writers of this case.
		unheard, err := addEvents(tx, c.Events)
		if err != nil {
			return ifDuplicate(err, ErrConflict)
		}
		if err := addHooks(tx, c); err != nil {
			return err
		}
		if err := addReceipt(tx, c.Receipt); err != nil {
			return err
		}
		if err := settleBatchCase(tx, c.BatchCase); err != nil {
			return err
		}
		if err := updateLists(tx, c); err != nil {
			return err
		}
		if err := moveHolds(tx, c); err != nil {
			return err
		}
		if err := addRuleRows(tx, c); err != nil {
			return err
		}
		if err := erase(tx, c); err != nil {
			return err
		}
		var jobs []Job
		if !unheard {
			if jobs, err = addDeliveries(tx, c.Notices); err != nil {
				return err
			}
		}
		return s.addJobs(tx, append(jobs, c.Jobs...))
	})
}

// addEvents also reports whether it saw that there is no webhook. Asking in the
// same statement costs no round trip and, unlike a cache, is never out of date.
func addEvents(tx *gorm.DB, events []Event) (unheard bool, err error) {
	const row = ", (?, ?, ?, ?, ?, ?, ?, ?, ?)"
	for batch := range slices.Chunk(events, rowsPerInsert) {
		var values []any
		for _, e := range batch {
			values = append(values, e.CaseID, e.Seq, e.Type, e.Actor, e.OnBehalfOf, e.OccurredAt, e.RecordedAt, e.Fact, e.Payload)
		}
		statement := "INSERT INTO events (case_id, seq, type, actor, on_behalf_of, occurred_at, recorded_at, fact, payload) VALUES" +
			strings.Repeat(row, len(batch))[1:] + " RETURNING NOT EXISTS (SELECT 1 FROM webhooks)"
		if err := tx.Raw(statement, values...).Row().Scan(&unheard); err != nil {
			return false, err
		}
	}
	return unheard, nil
}

func updateLists(tx *gorm.DB, c Change) error {
	if c.NewCase != nil {
		if err := tx.Create(c.NewCase).Error; err != nil {
			return translate(err)
		}
	} else if c.Status != "" {
		if err := affected(tx.Exec("UPDATE cases SET status = ? WHERE case_id = ?", c.Status, c.CaseID)); err != nil {
			return err
		}
	}
	for _, t := range c.DropTasks {
		const drop = "DELETE FROM tasks WHERE case_id = ? AND kind = ? AND node = ? AND execution = ?"
		if err := tx.Exec(drop, t.CaseID, t.Kind, t.Node, t.Execution).Error; err != nil {
			return err
		}
	}
	if err := insert(tx, c.AddTasks); err != nil {
		return err
	}
	return insert(tx, c.Incidents, clause.OnConflict{
		Columns:   []clause.Column{{Name: "case_id"}, {Name: "number"}},
		DoUpdates: clause.AssignmentColumns([]string{"status", "resolved_at", "kept", "redone"}),
	})
}

func insert[T any](tx *gorm.DB, rows []T, clauses ...clause.Expression) error {
	for batch := range slices.Chunk(rows, rowsPerInsert) {
		if err := tx.Clauses(clauses...).Create(&batch).Error; err != nil {
			return err
		}
	}
	return nil
}

func ifDuplicate(err, then error) error {
	if isDuplicate(err) {
		return then
	}
	return err
}

// Events returns a case's events after the given number, in order. A limit of
// -1 means all, and then they end with a whole command.
func (s *Store) Events(ctx context.Context, caseID string, after, limit int) ([]Event, error) {
	var events []Event
	err := s.read(ctx).Where("case_id = ? AND seq > ?", caseID, after).Order("seq").Limit(limit).Find(&events).Error
	return events, err
}

// CaseIDs lists, in order, the cases that the log or any list knows of.
func (s *Store) CaseIDs(ctx context.Context, after string, limit int) ([]string, error) {
	var all []string
	for _, table := range []string{"events", "cases", "incidents", "tasks"} {
		var ids []string
		err := s.read(ctx).Table(table).Distinct("case_id").Where("case_id > ?", after).
			Order("case_id").Limit(limit).Pluck("case_id", &ids).Error
		if err != nil {
			return nil, err
		}
		all = append(all, ids...)
	}
	slices.Sort(all)
	all = slices.Compact(all)
	return all[:min(limit, len(all))], nil
}
