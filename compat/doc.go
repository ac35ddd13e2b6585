// Package compat tests that today's program carries on with the data of the release b7e97ff.
//
// The stories stop a case in each state that a case can be in. A binary of the release has played them, and
// testdata/b7e97ff holds what it stored, what it showed, and the end to which it then carried each case. The test
// gives the same data to today's program, and expects the same answers and the same ends.
//
// The package knows the program only by its commands, its HTTP API and a few tables, so that no change to the Go code
// calls for a change here. docs/backup.md says how to write the fixtures again.
package compat
