package store

import (
	"database/sql/driver"
	"fmt"
	"time"
)

// Time is a column of microseconds since 1970, which compares and sorts alike
// in both databases. The zero Time is NULL.
type Time struct{ time.Time }

// At returns t as it will be read back: in UTC, to the microsecond.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Microsecond)} }

// Value implements [driver.Valuer].
func (t Time) Value() (driver.Value, error) {
	if t.IsZero() {
		return nil, nil
	}
	return t.UnixMicro(), nil
}

// Scan implements [database/sql.Scanner].
func (t *Time) Scan(column any) error {
	switch micros := column.(type) {
	case nil:
		*t = Time{}
	case int64:
		*t = At(time.UnixMicro(micros))
	default:
		return fmt.Errorf("a time is stored as %T", column)
	}
	return nil
}

// GormDataType keeps GORM from filling in fields named CreatedAt and UpdatedAt.
func (Time) GormDataType() string { return "bigint" }
