package cases

import (
	"context"
	"encoding/json"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Suggestions returns the values that batches have put forward for a case without applying them, so that a plan
// with the given fields can name who gave those first. Unless before is empty, only batches older than that count.
func Suggestions(
	ctx context.Context, s *store.Store, id, before string, fields casefile.Input,
) (suggestions []casefile.Suggestion, err error) {
	if len(fields) == 0 || !store.IsText(id) {
		return nil, nil
	}
	rows, err := s.Batches.Unapplied(ctx, id, before)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		var request struct{ Fields casefile.Input }
		if err := json.Unmarshal([]byte(row.Request), &request); err != nil {
			return nil, err
		}
		given := []casefile.Input{request.Fields}
		if row.Given != "" {
			if err := json.Unmarshal([]byte(row.Given), &given); err != nil {
				return nil, err
			}
		}
		for _, values := range given {
			suggestions = append(suggestions, casefile.Suggestion{By: row.GivenBy, Fields: values, Seq: row.Seq})
		}
	}
	return suggestions, nil
}
