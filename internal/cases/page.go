package cases

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	defaultPageSize = 100
	maxPageSize     = 1000
)

// Paging asks for one page of a list.
type Paging struct {
	After string `query:"after" doc:"The next of the page before."`
	Limit int    `query:"limit" minimum:"1" maximum:"1000" doc:"The most items on a page; 100 if left out."`
}

// Page is part of a list.
type Page[T any] struct {
	Items []T     `json:"items"`
	Next  *string `json:"next" doc:"Continues the list as ?after=. Null on the last page."`
}

// Filter narrows a list across cases. An empty field narrows nothing.
type Filter struct {
	Paging
	Case       string    `query:"case" doc:"A case's id."`
	Key        string    `query:"key" doc:"A case's key."`
	Definition string    `query:"definition"`
	Status     string    `query:"status"`
	Activity   string    `query:"activity"`
	Assignee   string    `query:"assignee"`
	Code       string    `query:"code" doc:"An incident's code. It also matches those below it: network matches network.timeout."`
	Since      time.Time `query:"since" doc:"Leaves out what began earlier."`
}

func (p Paging) size() int {
	if p.Limit <= 0 {
		return defaultPageSize
	}
	return min(p.Limit, maxPageSize)
}

var errBadCursor = problem.InField(problem.InvalidRequest, "after", "The cursor is not one that this list gave as next.")

// afterNumber reads the cursor of a list that is numbered from 1.
func (p Paging) afterNumber() (int, error) {
	if p.After == "" {
		return 0, nil
	}
	n, err := strconv.Atoi(p.After)
	if err != nil || n < 0 || n >= math.MaxInt32 {
		return 0, errBadCursor
	}
	return n, nil
}

// numberedPage shows one page of items that are numbered from 1.
func numberedPage[S, T any](p Paging, items []S, show func(S) T) (Page[T], error) {
	after, err := p.afterNumber()
	after = min(after, len(items))
	end := min(after+p.size(), len(items))
	page := Page[T]{Items: mapped(items[after:end], show)}
	if end < len(items) {
		page.Next = new(strconv.Itoa(end))
	}
	return page, err
}

// listedPage shows one page of a list across cases. Its cursor is the last
// row's position, so rows that come and go meanwhile never shift a page.
func listedPage[R interface{ Position() store.Position }, T any](
	ctx context.Context, f Filter, query store.Filter, list func(context.Context, store.Filter) ([]R, error), show func(R) T,
) (Page[T], error) {
	query.CaseID, query.CaseKey, query.Definition, query.Status = f.Case, f.Key, f.Definition, f.Status
	query.Activity, query.Assignee, query.Code, query.Limit = f.Activity, f.Assignee, f.Code, f.size()+1
	query.Since = store.At(f.Since)
	if f.After != "" {
		query.After = &store.Position{}
		text, err := base64.RawURLEncoding.DecodeString(f.After)
		if at := query.After; err != nil || json.Unmarshal(text, at) != nil || !isText(at.CaseID+at.Node) || at.Number < 0 || at.Number > math.MaxInt32 {
			return Page[T]{}, errBadCursor
		}
	}
	rows, err := list(ctx, query)
	if err != nil || len(rows) <= f.size() {
		return Page[T]{Items: mapped(rows, show)}, err
	}
	rows = rows[:f.size()]
	cursor, err := json.Marshal(rows[len(rows)-1].Position())
	return Page[T]{Items: mapped(rows, show), Next: new(base64.RawURLEncoding.EncodeToString(cursor))}, err
}

func (f Filter) requireStatus(known ...string) error {
	if f.Status == "" || slices.Contains(known, f.Status) {
		return nil
	}
	return problem.InField(problem.InvalidRequest, "status", "The status must be one of %s.", strings.Join(known, ", "))
}

// isText reports whether both databases can compare text.
func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

// mapped shows each item. The result is never nil, so that it is [] in JSON.
func mapped[S, T any](items []S, show func(S) T) []T {
	shown := make([]T, len(items))
	for i, item := range items {
		shown[i] = show(item)
	}
	return shown
}

// list copies items into a slice that is never nil.
func list[T any](items []T) []T { return append([]T{}, items...) }

// optional returns nil for the zero value, so that it is null in JSON.
func optional[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
