// Package migrations holds the database schema as numbered goose files, in a
// folder for each database. Both folders have the same numbers, and a released
// file is never edited.
//
// An import also runs these files, whole and in one transaction, and finds the tables
// by the CREATE TABLE and DROP TABLE that begin a line. So they have no Down section,
// rename no table and add no row to an empty one.
package migrations

import "embed"

// Files has the folders postgres and sqlite.
//
//go:embed postgres/*.sql sqlite/*.sql
var Files embed.FS
