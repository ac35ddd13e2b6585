package store

import "gorm.io/gorm"

// Hook is an event that an engine sent.
type Hook struct{}

func addHooks(*gorm.DB, Change) error { return nil }
