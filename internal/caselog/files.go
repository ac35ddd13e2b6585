package caselog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

var errFileGone = problem.New(problem.InvalidValue, "A file among the values has just been removed. Upload it again.")

// fileRows returns a row for each file that the events name. A case keeps those of its whole history.
func fileRows(caseID string, events []casefile.Event) (rows []store.CaseFile) {
	ids := map[string]bool{}
	for _, e := range events {
		for _, values := range []versioning.Values{e.Payload.Values, e.Payload.Before, e.Payload.After} {
			for _, v := range values {
				if file, isFile := v.Attachment(); isFile {
					ids[file.ID] = true
				}
			}
		}
	}
	if len(ids) == 0 {
		return nil
	}
	for _, id := range slices.Sorted(maps.Keys(ids)) {
		rows = append(rows, store.CaseFile{CaseID: caseID, FileID: id})
	}
	return rows
}

// compareFiles says how a case's stored rows of files differ from those that its log gives. The log is known to fold.
func compareFiles(c *casefile.Case, log []store.Event, stored []store.CaseFile) (differences []string) {
	var events []casefile.Event
	for _, row := range log {
		if !strings.Contains(row.Payload, `"sha256"`) {
			continue
		}
		if event, err := Decode(c, row); err == nil {
			events = append(events, event)
		}
	}
	extra := map[string]bool{}
	for _, row := range stored {
		extra[row.FileID] = true
	}
	for _, row := range fileRows(c.ID, events) {
		if !extra[row.FileID] {
			differences = append(differences, fmt.Sprintf("case_files: the row for %s is missing", row.FileID))
		}
		delete(extra, row.FileID)
	}
	for _, id := range slices.Sorted(maps.Keys(extra)) {
		differences = append(differences, fmt.Sprintf("case_files: the row for %s has nothing behind it in the log", id))
	}
	return differences
}
