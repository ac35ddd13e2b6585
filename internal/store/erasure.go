package store

import "gorm.io/gorm"

// Erasure removes a case's values and notes.
type Erasure struct{}

// erase runs after the change's other writes, so that it clears those too.
func erase(tx *gorm.DB, c Change) error {
	if c.Erasure == nil {
		return nil
	}
	return tx.Exec("UPDATE events SET payload = '' WHERE case_id = ? AND payload <> ''", c.CaseID).Error
}
