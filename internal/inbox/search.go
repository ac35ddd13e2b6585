package inbox

import (
	"context"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/projection"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

const (
	maxSearchBytes = 500
	maxSearchWords = 12
	// maxListedWords is as many as a search can have, with punctuation between them.
	maxListedWords = maxSearchBytes / 2
)

// IncidentFilter narrows a list of incidents or of their groups.
type IncidentFilter struct {
	lists.Filter
	where.Data
	Search string `query:"q" doc:"Words that must all occur in the reason, the code, the case's key, or the name or key of the process or activity."`
	Exact  bool   `query:"exact" doc:"Compares activity and code as they are, even if empty, which selects one group."`
}

// Search lists incidents, newest first.
func (s *Service) Search(
	ctx context.Context, actor accounts.Actor, f IncidentFilter,
) (page where.Matches[cases.IncidentSummary], err error) {
	search, err := s.searchOf(ctx, actor, f)
	if err != nil {
		return page, err
	}
	return where.List(ctx, s.finder, f.Data, f.Paging, f.Query(), s.source(search), cases.IncidentSummaryOf)
}

func (s *Service) source(search store.Search) where.Source[store.Incident] {
	return func(ctx context.Context, query store.Filter) ([]store.Incident, error) {
		return s.store.Incidents.Search(ctx, query, search)
	}
}

// searchOf checks the actor and the filter, and finds out which of its words are whole.
func (s *Service) searchOf(
	ctx context.Context, actor accounts.Actor, f IncidentFilter,
) (search store.Search, err error) {
	if err := actor.Require(accounts.ReadCases); err != nil {
		return search, err
	}
	if err := f.RequireStatus(cases.IncidentOpen, cases.IncidentResolved); err != nil {
		return search, err
	}
	words, err := searchWords(f.Search)
	if err != nil {
		return search, err
	}
	search, err = s.store.Incidents.SearchFor(ctx, f.Status, words)
	search.Exact = f.Exact
	return search, err
}

// searchWords reads what someone typed into a search.
func searchWords(typed string) ([]string, error) {
	parts := strings.Fields(typed)
	if len(typed) > maxSearchBytes || len(parts) > maxSearchWords || !store.IsText(typed) {
		return nil, problem.InField(problem.InvalidRequest, "q",
			"A search is text of at most %d words and %d bytes.", maxSearchWords, maxSearchBytes)
	}
	words := projection.WordsOf(typed)
	if len(parts) > 0 && len(words) == 0 {
		return nil, problem.InField(problem.InvalidRequest, "q", "A search needs a letter or a digit.")
	}
	return words, nil
}

// ListedWords reads the words that a request lists in a field, as a search would.
func ListedWords(field string, listed []string) ([]string, error) {
	text := strings.Join(listed, " ")
	words := projection.WordsOf(text)
	isWordless := func(item string) bool { return len(projection.WordsOf(item)) == 0 }
	if len(words) > maxListedWords || !store.IsText(text) || slices.ContainsFunc(listed, isWordless) {
		return nil, problem.InField(problem.InvalidRequest, field,
			"Give at most %d %s, each with a letter or a digit.", maxListedWords, field)
	}
	return words, nil
}
