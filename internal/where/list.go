package where

import (
	"context"
	"errors"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const maxRowsPerQuery = 1000

// Matches is a page of a list that takes a where.
type Matches[T any] struct {
	lists.Page[T]
	Searched *Searched `json:"searched,omitempty" doc:"The search ran out of time, so the page may be short or empty. Its next goes on from there."`
}

// Searched says how far a search has got.
type Searched struct {
	Examined int       `json:"examined" doc:"How many were tested for this page."`
	BackTo   time.Time `json:"back_to" doc:"When the last of them began."`
}

// Row is one of a list across cases, newest first.
type Row interface{ Position() store.Position }

// Source reads such a list.
type Source[R Row] func(context.Context, store.Filter) ([]R, error)

// Found is the rows that a search has found.
type Found[R Row] struct {
	Rows []R
	// Searched is nil unless it ran out of time, at the row last.
	Searched *Searched
	last     store.Position
}

// List is [lists.Stored] with a filter.
func List[R Row, T any](
	ctx context.Context, f *Finder, filter Data, p lists.Paging, query store.Filter, source Source[R], show func(R) T,
) (page Matches[T], err error) {
	var found Found[R]
	page.Page, err = lists.Stored(ctx, p, query, func(ctx context.Context, query store.Filter) (_ []R, err error) {
		found, err = Search(ctx, f, filter, query, source)
		return found.Rows, err
	}, show)
	if page.Searched = found.Searched; page.Searched != nil {
		page.Next = new(lists.Cursor(found.last))
	}
	return page, err
}

// Search returns the rows of a query whose cases pass the filter, up to the query's limit.
// It holds one case in memory at a time.
func Search[R Row](
	ctx context.Context, f *Finder, filter Data, query store.Filter, source Source[R],
) (found Found[R], err error) {
	w, err := f.Compile(ctx, query.Definition, filter)
	if err != nil {
		return found, err
	}
	query.DefinitionVersion = filter.DefinitionVersion
	if w == nil {
		found.Rows, err = source(ctx, query)
		return found, err
	}
	if err := f.Narrow(ctx, w, &query); err != nil {
		return found, err
	}
	wanted, deadline := query.Limit, time.Now().Add(f.Patience)
	for examined := 0; ; query.Limit = min(2*query.Limit, maxRowsPerQuery) {
		rows, err := source(ctx, query)
		if err != nil {
			return found, err
		}
		for _, row := range rows {
			if examined > 0 && time.Now().After(deadline) {
				found.Searched = &Searched{examined, time.UnixMicro(found.last.Time).UTC()}
				return found, nil
			}
			examined++
			found.last = row.Position()
			c, err := f.log.Copy(ctx, found.last.CaseID)
			if errors.Is(err, caselog.ErrDeleted) {
				continue
			} else if err != nil {
				return found, err
			}
			if holds, err := w.HoldsIn(c); err != nil {
				return found, err
			} else if holds {
				found.Rows = append(found.Rows, row)
			}
			if len(found.Rows) == wanted {
				return found, nil
			}
		}
		if len(rows) < query.Limit {
			return found, nil
		}
		query.After = new(found.last)
	}
}
