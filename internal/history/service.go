// Package history shows a case's log to people: as pages of events, as a file
// in CSV or JSON, and with what was only a guess at the time of each event.
package history

import (
	"context"
	"encoding/json"
	"math"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Service reads the logs of cases. It is safe for concurrent use.
type Service struct {
	events *store.Log
	log    *caselog.Log
}

// New returns a service on the store.
func New(s *store.Store, log *caselog.Log) *Service { return &Service{events: s.Log, log: log} }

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

// Events lists a case's events, oldest first.
func (s *Service) Events(
	ctx context.Context, actor accounts.Actor, id string, p lists.Paging,
) (page lists.Page[Event], err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return page, err
	}
	// Reading the case refuses an unknown one, which would else seem to have no events.
	after, err := caselog.Read(ctx, s.log, id, func(*casefile.Case) (int, error) { return p.AfterNumber() })
	if err != nil {
		return page, err
	}
	rows, err := s.events.Events(ctx, id, after, p.Size()+1)
	if err != nil {
		return page, err
	}
	if len(rows) > p.Size() {
		rows = rows[:p.Size()]
		page.Next = new(strconv.Itoa(after + p.Size()))
	}
	page.Items = make([]Event, len(rows))
	for i, row := range rows {
		if page.Items[i], err = showEvent(row); err != nil {
			return page, err
		}
	}
	return page, nil
}

// Event returns one entry of a case's history.
func (s *Service) Event(ctx context.Context, actor accounts.Actor, id string, n int) (Event, error) {
	after := min(max(n-1, 0), math.MaxInt32-1)
	page, err := s.Events(ctx, actor, id, lists.Paging{After: strconv.Itoa(after), Limit: 1})
	if err != nil {
		return Event{}, err
	}
	if len(page.Items) == 0 || page.Items[0].Number != n {
		return Event{}, problem.New(problem.NotFound, "This case has no event %d.", n)
	}
	return page.Items[0], nil
}

// showEvent merges the row's fact and payload into one object.
func showEvent(row store.Event) (Event, error) {
	e := Event{
		Number: row.Seq, Type: row.Type, Actor: row.Actor, OnBehalfOf: shape.Optional(row.OnBehalfOf),
		OccurredAt: row.OccurredAt.Time, RecordedAt: row.RecordedAt.Time,
	}
	err := json.Unmarshal([]byte(row.Fact), &e.Data)
	if err == nil && row.Payload != "" {
		err = json.Unmarshal([]byte(row.Payload), &e.Data)
	}
	return e, err
}
