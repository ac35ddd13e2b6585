package cases

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Event is one entry of a case's history.
type Event struct {
	Number     int                        `json:"number"`
	Type       string                     `json:"type"`
	Actor      string                     `json:"actor"`
	OnBehalfOf *string                    `json:"on_behalf_of"`
	OccurredAt time.Time                  `json:"occurred_at"`
	RecordedAt time.Time                  `json:"recorded_at"`
	Data       map[string]json.RawMessage `json:"data"`
}

// History lists a case's events, oldest first.
func (s *Service) History(ctx context.Context, actor accounts.Actor, id string, p Paging) (page Page[Event], err error) {
	after, err := read(ctx, s, actor, id, func(*casefile.Case) (int, error) { return p.afterNumber() })
	if err != nil {
		return page, err
	}
	rows, err := s.store.Log.Events(ctx, id, after, p.size()+1)
	if len(rows) > p.size() {
		rows, page.Next = rows[:p.size()], new(strconv.Itoa(after+p.size()))
	}
	page.Items = make([]Event, len(rows))
	for i, row := range rows {
		e := Event{row.Seq, row.Type, row.Actor, optional(row.OnBehalfOf), row.OccurredAt.Time, row.RecordedAt.Time, nil}
		if err = errors.Join(err, json.Unmarshal([]byte(row.Fact), &e.Data)); row.Payload != "" {
			err = errors.Join(err, json.Unmarshal([]byte(row.Payload), &e.Data))
		}
		page.Items[i] = e
	}
	return page, err
}

// Event returns one entry of a case's history.
func (s *Service) Event(ctx context.Context, actor accounts.Actor, id string, n int) (Event, error) {
	page, err := s.History(ctx, actor, id, Paging{After: strconv.Itoa(min(max(n-1, 0), math.MaxInt32-1)), Limit: 1})
	if err != nil {
		return Event{}, err
	}
	if len(page.Items) == 0 || page.Items[0].Number != n {
		return Event{}, problem.New(problem.NotFound, "This case has no event %d.", n)
	}
	return page.Items[0], nil
}
