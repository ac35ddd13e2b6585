package store

import (
	"regexp"
	"slices"

	"gorm.io/gorm"

	"github.com/backstitch-bpm/backstitch/migrations"
)

// schema is the migrations for one database. Its length is its version.
type schema []migrations.Migration

func schemaOf(db *gorm.DB) (schema, error) {
	return migrations.For(db.Name())
}

var tableStatement = regexp.MustCompile(`(?m)^(CREATE|DROP) TABLE (\w+)`)

// tables lists the tables, each after those that it refers to. The catalog
// would also list River's, and those of any program that shares the database.
func (s schema) tables() (names []string) {
	for _, migration := range s {
		for _, found := range tableStatement.FindAllStringSubmatch(migration.SQL, -1) {
			if found[1] == "CREATE" {
				names = append(names, found[2])
			} else {
				names = slices.DeleteFunc(names, func(name string) bool { return name == found[2] })
			}
		}
	}
	return names
}

// apply runs migrations within a transaction of the caller's, which goose cannot do.
func (s schema) apply(tx *gorm.DB) error {
	for _, migration := range s {
		if err := migration.Apply(tx.Statement.Context, sqlTxOf(tx)); err != nil {
			return err
		}
	}
	return nil
}
