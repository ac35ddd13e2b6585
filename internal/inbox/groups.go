package inbox

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

const (
	// A search groups this many of its newest matches.
	groupedMatches = 1000
	latestOfGroup  = 3
)

// IncidentGroup is the incidents that share a definition, an activity and a code.
type IncidentGroup struct {
	Definition        string                  `json:"definition"`
	DefinitionVersion int                     `json:"definition_version" doc:"That of the newest."`
	Activity          *string                 `json:"activity"`
	Code              string                  `json:"code"`
	Count             int                     `json:"count"`
	Oldest            time.Time               `json:"oldest" doc:"When the first of them opened."`
	Newest            time.Time               `json:"newest"`
	Latest            []cases.IncidentSummary `json:"latest" doc:"The newest three."`
}

// Inbox is a page of groups, with the size of the whole list.
type Inbox struct {
	lists.Page[IncidentGroup]
	Groups    int  `json:"groups" doc:"On all pages."`
	Incidents int  `json:"incidents" doc:"In the groups of all pages."`
	More      bool `json:"more,omitempty" doc:"The search has more than 1,000 matches or ran out of time, and only the newest are grouped and counted."`

	Words    []string `json:"words,omitempty" doc:"The words of the search that were taken as whole. A batch selects by these and the prefixes."`
	Prefixes []string `json:"prefixes,omitempty" doc:"Those that were taken as the beginning of a word."`
}

// groupKey is what the incidents of one group share.
type groupKey struct{ definition, activity, code string }

func groupOf(in store.Incident) groupKey { return groupKey{in.Definition, in.Activity, in.Code} }

// Groups groups the incidents of one status, open unless the filter says otherwise. The largest group comes first.
func (s *Service) Groups(ctx context.Context, actor accounts.Actor, f IncidentFilter) (inbox Inbox, err error) {
	f.Status = cmp.Or(f.Status, cases.IncidentOpen)
	search, err := s.searchOf(ctx, actor, f)
	if err != nil {
		return inbox, err
	}
	skip, err := f.AfterNumber()
	if err != nil {
		return inbox, err
	}
	query := f.Query()
	query.Limit = f.Size()
	if search.HasWords() || f.Data != (where.Data{}) {
		inbox, err = s.groupMatches(ctx, query, search, f.Data, skip)
	} else {
		inbox, err = s.countedGroups(ctx, query, f.Exact, skip)
	}
	if end := skip + query.Limit; end < inbox.Groups {
		inbox.Next = new(strconv.Itoa(end))
	}
	inbox.Items = shape.List(inbox.Items)
	inbox.Words = search.Words
	inbox.Prefixes = search.Prefixes
	return inbox, err
}

// countedGroups lets the store count the groups, and reads the latest incidents of those on the page.
func (s *Service) countedGroups(
	ctx context.Context, query store.Filter, exact bool, skip int,
) (inbox Inbox, err error) {
	groups, err := s.store.Incidents.Groups(ctx, query, exact, skip)
	if err != nil {
		return inbox, err
	}
	for _, g := range groups {
		query.Definition = g.Definition
		query.Activity = g.Activity
		query.Code = g.Code
		query.Limit = latestOfGroup
		latest, err := s.store.Incidents.Search(ctx, query, store.Search{Exact: true})
		if err != nil {
			return inbox, err
		}
		inbox.Groups = g.AllGroups
		inbox.Incidents = g.AllIncidents
		if len(latest) > 0 { // or they were resolved a moment ago
			inbox.Items = append(inbox.Items, showGroup(latest, g.Incidents, g.Oldest))
		}
	}
	return inbox, nil
}

// groupMatches groups the newest matches of a search, for which the store has no counts.
func (s *Service) groupMatches(
	ctx context.Context, query store.Filter, search store.Search, data where.Data, skip int,
) (inbox Inbox, err error) {
	size := query.Limit
	query.Limit = groupedMatches + 1
	found, err := where.Search(ctx, s.finder, data, query, s.source(search))
	if err != nil {
		return inbox, err
	}
	matches := found.Rows
	inbox.Incidents = min(len(matches), groupedMatches)
	inbox.More = len(matches) > groupedMatches || found.Searched != nil
	members := map[groupKey][]store.Incident{}
	for _, in := range matches[:inbox.Incidents] {
		key := groupOf(in)
		members[key] = append(members[key], in)
	}
	var groups []IncidentGroup
	for _, all := range members {
		groups = append(groups, showGroup(all[:min(len(all), latestOfGroup)], len(all), all[len(all)-1].OpenedAt))
	}
	slices.SortFunc(groups, func(a, b IncidentGroup) int {
		return cmp.Or(
			b.Count-a.Count,
			a.Oldest.Compare(b.Oldest),
			cmp.Compare(a.Latest[0].Case, b.Latest[0].Case),
			a.Latest[0].ID-b.Latest[0].ID,
		)
	})
	rest := groups[min(skip, len(groups)):]
	inbox.Groups = len(groups)
	inbox.Items = rest[:min(size, len(rest))]
	return inbox, nil
}

// showGroup takes the group's latest incidents, newest first.
func showGroup(latest []store.Incident, count int, oldest store.Time) IncidentGroup {
	in := latest[0]
	return IncidentGroup{
		Definition: in.Definition, DefinitionVersion: in.DefinitionVersion,
		Activity: shape.Optional(in.Activity), Code: in.Code,
		Count: count, Oldest: oldest.Time, Newest: in.OpenedAt.Time, Latest: shape.Map(latest, cases.IncidentSummaryOf),
	}
}
