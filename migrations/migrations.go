// Package migrations holds the database schema as numbered goose files, in a
// folder for each database. Both folders have the same numbers, and a released
// file is never edited.
package migrations

import "embed"

// Files has the folders postgres and sqlite.
//
//go:embed postgres/*.sql sqlite/*.sql
var Files embed.FS
