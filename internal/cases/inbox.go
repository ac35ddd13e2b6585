package cases

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	// A search groups this many of its newest matches.
	groupedMatches = 1000
	latestOfGroup  = 3
)

// IncidentFilter narrows a list of incidents or of their groups.
type IncidentFilter struct {
	Filter
	Search string `query:"q" doc:"Words that must all occur in the reason, the code, the case's key, or the name or key of the process or activity."`
	Exact  bool   `query:"exact" doc:"Compares activity and code as they are, even if empty, which selects one group."`
}

// IncidentGroup is the incidents that share a definition, an activity and a code.
type IncidentGroup struct {
	Definition        string            `json:"definition"`
	DefinitionVersion int               `json:"definition_version" doc:"That of the newest."`
	Activity          *string           `json:"activity"`
	Code              string            `json:"code"`
	Count             int               `json:"count"`
	Oldest            time.Time         `json:"oldest" doc:"When the first of them opened."`
	Newest            time.Time         `json:"newest"`
	Latest            []IncidentSummary `json:"latest" doc:"The newest three."`
}

// Inbox is a page of groups, with the size of the whole list.
type Inbox struct {
	Page[IncidentGroup]
	Groups    int  `json:"groups" doc:"On all pages."`
	Incidents int  `json:"incidents" doc:"In the groups of all pages."`
	More      bool `json:"more,omitempty" doc:"The search has more than 1,000 matches, and only the newest 1,000 are grouped and counted."`

	Words    []string `json:"words,omitempty" doc:"The words of the search that were taken as whole. A batch selects by these and the prefixes."`
	Prefixes []string `json:"prefixes,omitempty" doc:"Those that were taken as the beginning of a word."`
}

// SearchIncidents lists incidents, newest first.
func (s *Service) SearchIncidents(ctx context.Context, actor accounts.Actor, f IncidentFilter) (page Page[IncidentSummary], err error) {
	search, err := s.search(ctx, actor, f)
	if err != nil {
		return page, err
	}
	return listedPage(ctx, f.Filter, store.Filter{}, func(ctx context.Context, query store.Filter) ([]store.Incident, error) {
		return s.store.Incidents.Search(ctx, query, search)
	}, summarizeIncident)
}

// Inbox groups the incidents of one status, open unless the filter says otherwise. The largest group comes first.
func (s *Service) Inbox(ctx context.Context, actor accounts.Actor, f IncidentFilter) (inbox Inbox, err error) {
	f.Status = cmp.Or(f.Status, IncidentOpen)
	search, err := s.search(ctx, actor, f)
	if err != nil {
		return inbox, err
	}
	skip, err := f.afterNumber()
	if err != nil {
		return inbox, err
	}
	query := store.Filter{
		CaseID: f.Case, CaseKey: f.Key, Definition: f.Definition, Status: f.Status,
		Activity: f.Activity, Assignee: f.Assignee, Code: f.Code, Since: store.At(f.Since), Limit: f.size(),
	}
	if search.HasWords() {
		inbox, err = s.groupMatches(ctx, query, search, skip)
	} else {
		inbox, err = s.countedGroups(ctx, query, f.Exact, skip)
	}
	if end := skip + query.Limit; end < inbox.Groups {
		inbox.Next = new(strconv.Itoa(end))
	}
	inbox.Items, inbox.Words, inbox.Prefixes = list(inbox.Items), search.Words, search.Prefixes
	return inbox, err
}

func (s *Service) countedGroups(ctx context.Context, query store.Filter, exact bool, skip int) (inbox Inbox, err error) {
	groups, err := s.store.Incidents.Groups(ctx, query, exact, skip)
	if err != nil {
		return inbox, err
	}
	for _, g := range groups {
		query.Definition, query.Activity, query.Code, query.Limit = g.Definition, g.Activity, g.Code, latestOfGroup
		latest, err := s.store.Incidents.Search(ctx, query, store.Search{Exact: true})
		if err != nil {
			return inbox, err
		}
		inbox.Groups, inbox.Incidents = g.AllGroups, g.AllIncidents
		if len(latest) > 0 { // or they were resolved a moment ago
			inbox.Items = append(inbox.Items, showGroup(latest, g.Incidents, g.Oldest))
		}
	}
	return inbox, nil
}

func (s *Service) groupMatches(ctx context.Context, query store.Filter, search store.Search, skip int) (inbox Inbox, err error) {
	size := query.Limit
	query.Limit = groupedMatches + 1
	matches, err := s.store.Incidents.Search(ctx, query, search)
	if err != nil {
		return inbox, err
	}
	inbox.Incidents, inbox.More = min(len(matches), groupedMatches), len(matches) > groupedMatches
	members := map[[3]string][]store.Incident{}
	for _, in := range matches[:inbox.Incidents] {
		key := [3]string{in.Definition, in.Activity, in.Code}
		members[key] = append(members[key], in)
	}
	var groups []IncidentGroup
	for _, all := range members {
		groups = append(groups, showGroup(all[:min(len(all), latestOfGroup)], len(all), all[len(all)-1].OpenedAt))
	}
	slices.SortFunc(groups, func(a, b IncidentGroup) int {
		return cmp.Or(b.Count-a.Count, a.Oldest.Compare(b.Oldest), cmp.Compare(a.Latest[0].Case, b.Latest[0].Case), a.Latest[0].ID-b.Latest[0].ID)
	})
	rest := groups[min(skip, len(groups)):]
	inbox.Groups, inbox.Items = len(groups), rest[:min(size, len(rest))]
	return inbox, nil
}

func showGroup(latest []store.Incident, count int, oldest store.Time) IncidentGroup {
	in := latest[0]
	return IncidentGroup{
		in.Definition, in.DefinitionVersion, optional(in.Activity), in.Code, count, oldest.Time, in.OpenedAt.Time, mapped(latest, summarizeIncident),
	}
}

// search checks the actor and the filter.
func (s *Service) search(ctx context.Context, actor accounts.Actor, f IncidentFilter) (search store.Search, err error) {
	words, err := searchWords(f.Search)
	if err = cmp.Or(actor.Require(accounts.ReadCases), f.requireStatus(IncidentOpen, IncidentResolved), err); err != nil {
		return search, err
	}
	search, err = s.store.Incidents.SearchFor(ctx, f.Status, words)
	search.Exact = f.Exact
	return search, err
}
