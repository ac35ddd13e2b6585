package cases

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	maxSearchBytes, maxSearchWords = 500, 12
	// A search compares the titles of this many groups, the largest first.
	titledGroups = 1000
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
	DefinitionVersion int               `json:"definition_version" doc:"The latest among them."`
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
	Groups    int `json:"groups" doc:"On all pages."`
	Incidents int `json:"incidents" doc:"In the groups of all pages."`
}

// SearchIncidents lists incidents, newest first.
func (s *Service) SearchIncidents(ctx context.Context, actor accounts.Actor, f IncidentFilter) (page Page[IncidentSummary], err error) {
	search, err := s.searchFor(ctx, actor, f)
	if err != nil {
		return page, err
	}
	return listedPage(ctx, f.Filter, store.Filter{}, func(ctx context.Context, query store.Filter) ([]store.Incident, error) {
		return s.store.SearchIncidents(ctx, query, search)
	}, summarizeIncident)
}

// Inbox groups the incidents of one status, open unless the filter says otherwise. The largest group comes first.
func (s *Service) Inbox(ctx context.Context, actor accounts.Actor, f IncidentFilter) (inbox Inbox, err error) {
	f.Status = cmp.Or(f.Status, IncidentOpen)
	search, err := s.searchFor(ctx, actor, f)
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
	groups, err := s.store.IncidentGroups(ctx, query, search, skip)
	if err != nil {
		return inbox, err
	}
	inbox.Items, search.Exact = []IncidentGroup{}, true
	for _, g := range groups {
		query.Definition, query.Activity, query.Code, query.Limit = g.Definition, g.Activity, g.Code, 3
		latest, err := s.store.SearchIncidents(ctx, query, search)
		if err != nil {
			return inbox, err
		}
		inbox.Groups, inbox.Incidents = g.AllGroups, g.AllIncidents
		inbox.Items = append(inbox.Items, IncidentGroup{
			g.Definition, g.DefinitionVersion, optional(g.Activity), g.Code, g.Count, g.Oldest.Time, g.Newest.Time, mapped(latest, summarizeIncident),
		})
	}
	if end := skip + len(groups); end < inbox.Groups {
		inbox.Next = new(strconv.Itoa(end))
	}
	return inbox, nil
}

// searchFor checks the actor and the filter, and looks up the words in the titles, which the store does not have.
func (s *Service) searchFor(ctx context.Context, actor accounts.Actor, f IncidentFilter) (store.Search, error) {
	search, words := store.Search{Exact: f.Exact}, strings.Fields(f.Search)
	if err := cmp.Or(actor.Require(accounts.ReadCases), f.requireStatus(IncidentOpen, IncidentResolved)); err != nil || len(words) == 0 {
		return search, err
	}
	if len(f.Search) > maxSearchBytes || len(words) > maxSearchWords || !isText(f.Search) {
		return search, problem.InField(problem.InvalidRequest, "q", "A search is text of at most %d words and %d bytes.", maxSearchWords, maxSearchBytes)
	}
	for _, word := range words {
		search.Terms = append(search.Terms, store.Term{Text: word})
	}
	groups, err := s.store.IncidentGroups(ctx, store.Filter{Definition: f.Definition, Status: f.Status, Limit: titledGroups}, store.Search{}, 0)
	if err != nil {
		return search, err
	}
	for _, g := range groups {
		p, _, err := s.Process(ctx, g.Definition, g.DefinitionVersion)
		if err != nil {
			return search, err
		}
		titles := strings.ToLower(p.Definition().Title() + " " + p.Title(g.Activity))
		for i, term := range search.Terms {
			if strings.Contains(titles, strings.ToLower(term.Text)) && !slices.Contains(term.Titled, g.Place()) {
				search.Terms[i].Titled = append(search.Terms[i].Titled, g.Place())
			}
		}
	}
	return search, nil
}
