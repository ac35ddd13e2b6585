package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"gorm.io/gorm"
)

// Resource is something that executions share, such as a room or a machine.
type Resource struct {
	Key       string
	Capacity  int
	Available bool
	InUse     int `gorm:"->"`
}

// Hold is one unit of a resource that a started execution has.
type Hold struct {
	CaseID    string
	Execution int
	Resource  string
}

const resourcesInUse = "key, capacity, available, (SELECT COUNT(*) FROM holds WHERE resource = resources.key) AS in_use"

// Resources keeps the resources that executions share.
type Resources struct{ db *database }

// List lists the resources with those keys, or all of them if keys is nil, by key.
func (s *Resources) List(ctx context.Context, keys []string) (rows []Resource, err error) {
	query := s.db.read(ctx).Select(resourcesInUse).Order("key")
	if keys != nil {
		query = query.Where("key IN ?", keys)
	}
	err = query.Find(&rows).Error
	return rows, err
}

// Put adds or changes a resource. What is nil stays as it is; a new one has one unit and is available.
func (s *Resources) Put(ctx context.Context, key string, capacity *int, available *bool) error {
	return s.db.write(ctx, func(tx *gorm.DB) error {
		const add = "INSERT INTO resources (key, capacity, available) VALUES (?, 1, TRUE) ON CONFLICT DO NOTHING"
		if err := tx.Exec(add, key).Error; err != nil {
			return err
		}
		const change = `UPDATE resources SET capacity = COALESCE(?, capacity), available = COALESCE(?, available)
			WHERE key = ?`
		return tx.Exec(change, capacity, available, key).Error
	})
}

// Replace stores a resource if it still is as it was, or still is missing if was is nil.
// Otherwise it returns [ErrConflict].
func (s *Resources) Replace(ctx context.Context, was *Resource, r Resource) error {
	err := s.db.write(ctx, func(tx *gorm.DB) error {
		if was == nil {
			const add = "INSERT INTO resources (key, capacity, available) VALUES (?, ?, ?) ON CONFLICT DO NOTHING"
			return affected(tx.Exec(add, r.Key, r.Capacity, r.Available))
		}
		const change = "UPDATE resources SET capacity = ?, available = ? WHERE key = ? AND capacity = ? AND available = ?"
		return affected(tx.Exec(change, r.Capacity, r.Available, r.Key, was.Capacity, was.Available))
	})
	if errors.Is(err, ErrNotFound) {
		return ErrConflict
	}
	return err
}

// Holders lists the tasks that have a unit of a resource, oldest first. It heeds a filter's groups, member and limit.
func (s *Resources) Holders(ctx context.Context, key string, f Filter) (rows []Task, err error) {
	query := s.db.read(ctx).Table("holds").Select("tasks.*").
		Joins("CROSS JOIN tasks"). // which makes SQLite start from the holds
		Where("tasks.case_id = holds.case_id AND tasks.execution = holds.execution").
		Where("resource = ? AND kind = ?", key, ActivityTask).
		Order("since, tasks.case_id, tasks.execution").Limit(f.Limit)
	if f.Groups != nil {
		query = query.Where("(group_name IN ? OR assignee = ?)", f.Groups, f.Member)
	}
	err = query.Scan(&rows).Error
	return rows, err
}

// moveHolds returns [ErrConflict] if a unit that the command took for free is not.
//
// Takers of a resource queue up at its row, in the order of the keys so that
// none waits for another in a circle. Each then counts all that came before it.
func moveHolds(tx *gorm.DB, c Change) error {
	taken := map[string]int{}
	for _, h := range c.DropHolds {
		taken[h.Resource]--
		const drop = "DELETE FROM holds WHERE case_id = ? AND execution = ? AND resource = ?"
		if err := tx.Exec(drop, h.CaseID, h.Execution, h.Resource).Error; err != nil {
			return err
		}
	}
	for _, h := range c.AddHolds {
		taken[h.Resource]++
	}
	if err := insert(tx, c.AddHolds); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(taken)) {
		if taken[key] <= 0 {
			continue
		}
		if err := tx.Exec("UPDATE resources SET capacity = capacity WHERE key = ?", key).Error; err != nil {
			return err
		}
		var r Resource
		if err := tx.Select(resourcesInUse).Where("key = ?", key).Find(&r).Error; err != nil {
			return err
		}
		if !r.Available || r.InUse > r.Capacity {
			return ErrConflict
		}
	}
	return nil
}
