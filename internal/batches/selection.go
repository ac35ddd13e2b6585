package batches

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

const (
	rowsPerQuery = 2000
	// candidatesPerCase is how many times the limit on a batch's cases a where may have to look through.
	candidatesPerCase = 5
)

// candidate is a case that the lists give for a request, with those of its incidents that match.
type candidate struct {
	Case      string `json:"case"`
	Incidents []int  `json:"incidents,omitempty"`
}

// selection finds the cases of a request in two stages. The lists give the candidates, which takes no folding.
// Each is then tested on the very copy on which it is previewed, so no case is mended for data that it no longer has.
type selection struct {
	*Service
	request   BatchRequest
	condition *where.Condition
}

func (s *Service) selectionOf(ctx context.Context, r BatchRequest) (selection, error) {
	condition, err := s.finder.Compile(ctx, r.Definition(), where.Data{Where: r.Where(), DefinitionVersion: r.version()})
	return selection{s, r, condition}, err
}

// version is the one that all the selected cases are on, or 0.
func (r BatchRequest) version() int {
	if r.Cases == nil {
		return 0
	}
	return r.Cases.DefinitionVersion
}

// admits takes a case in which the condition has no answer too, so that the preview can refuse it with that doubt.
func (s selection) admits(c *casefile.Case) (admitted bool, doubt error) {
	if f := s.request.Cases; f != nil && (c.IsErased() || !f.admits(string(c.Status()), c.DefinitionVersion)) {
		return false, nil
	}
	if f := s.request.Committed; f != nil && !slices.ContainsFunc(c.Executions, func(e *casefile.Execution) bool { return f.has(c, e) }) {
		return false, nil
	}
	holds, doubt := s.condition.HoldsIn(c)
	return holds || doubt != nil, doubt
}

func (f CaseSelection) admits(status string, version int) bool {
	if f.Status == Open && !casefile.Status(status).HasEnded() {
		status = Open
	}
	return cmp.Or(f.Status, status) == status && cmp.Or(f.DefinitionVersion, version) == version
}

// candidates puts the case that has waited longest first. It refuses if they are too many.
func (s selection) candidates(ctx context.Context) ([]candidate, error) {
	switch r := s.request; {
	case r.Cases != nil && r.Cases.IDs != nil:
		return s.named(ctx, *r.Cases)
	case r.Cases != nil:
		return s.ofDefinition(ctx, *r.Cases)
	case r.Committed != nil:
		return s.thatCommitted(ctx, *r.Committed)
	case r.Incidents != nil:
		return s.withIncidents(ctx, *r.Incidents)
	default:
		return nil, nil
	}
}

func (s selection) limit() int {
	if s.condition == nil {
		return s.Limits.Cases
	}
	return candidatesPerCase * s.Limits.Cases
}

func (s selection) checkSize(candidates int) error {
	switch {
	case candidates <= s.limit():
		return nil
	case s.condition == nil:
		return s.errTooMany()
	default:
		return problem.New(problem.LimitExceeded,
			"The condition would have to be tested on over %d cases, which is the limit for one batch. Narrow it.", s.limit())
	}
}

func (s *Service) errTooMany() error {
	return problem.New(problem.LimitExceeded,
		"The selection is over the limit of %d for one batch. Narrow it.", s.Limits.Cases)
}

var errNoMatch = problem.New(problem.InvalidRequest, "No case matches the selection.")

// sift drops the candidates that do not match, until more than enough have, or the time is up.
// The first of those that it returns are known to match, and the rest are untested.
func (s selection) sift(
	ctx context.Context, candidates []candidate, enough int, patience time.Duration,
) (left []candidate, matches int, err error) {
	if s.condition == nil {
		return candidates, len(candidates), nil
	}
	deadline := time.Now().Add(patience)
	for ; len(candidates) > 0 && len(left) <= enough && time.Now().Before(deadline); candidates = candidates[1:] {
		c, err := s.log.Copy(ctx, candidates[0].Case)
		if errors.Is(err, caselog.ErrDeleted) {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		if admitted, _ := s.admits(c); admitted {
			left = append(left, candidates[0])
		}
	}
	return append(left, candidates...), len(left), nil
}

func (f CaseSelection) check() error {
	if f.Definition == "" {
		return invalid("definition", "Name the process whose cases are meant.")
	}
	if f.Status == Open {
		return nil
	}
	return cases.RequireStatus(f.Status)
}

func (s selection) ofDefinition(ctx context.Context, f CaseSelection) (found []candidate, err error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	query := store.Filter{Definition: storable(f.Definition), Status: f.Status, DefinitionVersion: f.DefinitionVersion}
	if f.Status == Open {
		query.Status = ""
		query.OnlyOpen = true
	}
	err = eachRow(ctx, s, query, s.store.Cases.List, func(row store.Case) { found = append(found, candidate{Case: row.CaseID}) })
	slices.Reverse(found)
	return found, err
}

// named refuses an id that is no case of the definition, since that is a mistake and not a filter.
func (s selection) named(ctx context.Context, f CaseSelection) (found []candidate, err error) {
	ids := slices.Compact(slices.Sorted(slices.Values(shape.Map(f.IDs, storable))))
	if err := cmp.Or(f.check(), s.checkSize(len(ids))); err != nil {
		return nil, err
	}
	rows, err := s.store.Cases.ByID(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		switch row := rows[id]; {
		case row.Definition != f.Definition:
			return nil, problem.InField(problem.InvalidRequest, "ids", "There is no case %.80q of %.80q.", id, f.Definition)
		case f.admits(row.Status, row.DefinitionVersion):
			found = append(found, candidate{Case: id})
		}
	}
	return found, nil
}

func (s selection) withIncidents(ctx context.Context, f IncidentSelection) ([]candidate, error) {
	words, errWords := inbox.ListedWords("words", f.Words)
	prefixes, errPrefixes := inbox.ListedWords("prefixes", f.Prefixes)
	if err := cmp.Or(errWords, errPrefixes); err != nil {
		return nil, err
	}
	query := store.Filter{
		Status: cases.IncidentOpen, Definition: storable(f.Definition),
		Activity: storable(f.Activity), Code: storable(f.Code),
		CaseKey: storable(f.Key), Since: store.At(f.Since), Through: store.At(f.Through),
	}
	search := func(ctx context.Context, query store.Filter) ([]store.Incident, error) {
		return s.store.Incidents.Search(ctx, query, store.Search{Words: words, Prefixes: prefixes, Exact: f.Exact})
	}
	var incidents []store.Position
	err := eachRow(ctx, s, query, search, func(in store.Incident) { incidents = append(incidents, in.Position()) })
	return byCase(incidents), err
}

// eachRow visits the whole of a list, but for the cases that an index rules out.
func eachRow[R where.Row](ctx context.Context, s selection, query store.Filter, list where.Source[R], visit func(R)) error {
	if err := s.finder.Narrow(ctx, s.condition, &query); err != nil {
		return err
	}
	query.Limit = rowsPerQuery
	for visited := 0; ; {
		rows, err := list(ctx, query)
		visited += len(rows)
		if err := cmp.Or(err, s.checkSize(visited)); err != nil {
			return err
		}
		for _, row := range rows {
			visit(row)
		}
		if len(rows) < query.Limit {
			return nil
		}
		query.After = new(rows[len(rows)-1].Position())
	}
}

// byCase takes incidents newest first.
func byCase(incidents []store.Position) (found []candidate) {
	place := map[string]int{}
	for _, in := range slices.Backward(incidents) {
		i, seen := place[in.CaseID]
		if !seen {
			i = len(found)
			place[in.CaseID] = i
			found = append(found, candidate{Case: in.CaseID})
		}
		found[i].Incidents = append(found[i].Incidents, in.Number)
	}
	return found
}
