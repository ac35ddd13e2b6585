package batches

import (
	"encoding/json"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// shownChanges keeps a case's row short, whatever its plans do.
const shownChanges = 20

// BatchChange is a field's value before a batch and after it. Null is no value.
type BatchChange struct {
	Field  string          `json:"field"`
	Before json.RawMessage `json:"before"`
	After  json.RawMessage `json:"after"`
}

// changesOf sums up what plans do to a document, one after the other. The fields that were given values come first.
func changesOf(plans []*casefile.Plan) []versioning.Change {
	before, after, given := versioning.Values{}, versioning.Values{}, versioning.Values{}
	for _, plan := range plans {
		for _, change := range plan.Changes {
			if _, seen := after[change.Field]; !seen {
				before[change.Field] = change.Before
			}
			after[change.Field] = change.After
			if v, isGiven := plan.Fields[change.Field]; isGiven {
				given[change.Field] = v
			}
		}
	}
	var changes []versioning.Change
	others := slices.DeleteFunc(after.Keys(), func(key string) bool { _, isGiven := given[key]; return isGiven })
	for _, key := range slices.Concat(given.Keys(), others) {
		if len(changes) < shownChanges && !before[key].Equal(after[key]) {
			changes = append(changes, versioning.Change{
				Field: key, Before: projection.Shortened(before[key]), After: projection.Shortened(after[key]),
			})
		}
	}
	return changes
}
