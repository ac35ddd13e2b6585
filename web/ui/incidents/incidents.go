package incidents

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

const shownGroups = 20

var ageOptions = []kit.Option{
	{Label: "Any time"},
	{Value: "1h", Label: "In the last hour"},
	{Value: "24h", Label: "In the last day"},
	{Value: "168h", Label: "In the last week"},
}

// inboxView is the groups that match a filter. If it selects one group, that has a page of all its incidents.
type inboxView struct {
	inbox.Inbox
	filter     inbox.IncidentFilter
	form       kit.Form
	groups     []inboxGroup
	pager      kit.Pager
	processes  []kit.Option
	conditions caseview.Conditions

	notifications caseview.NotificationList
	approvals     approvals
}

type inboxGroup struct {
	caseview.Subject
	inbox.IncidentGroup
	activity  string
	incidents []cases.IncidentSummary
}

func incidentFilterOf(c echo.Context) (f inbox.IncidentFilter, err error) {
	f = inbox.IncidentFilter{Filter: caseview.FilterOf(c), Search: c.QueryParam("q"), Exact: c.QueryParam("exact") == "true"}
	f.Activity, f.Status = c.QueryParam("activity"), cmp.Or(f.Status, cases.IncidentOpen)
	if within := c.QueryParam("within"); within != "" {
		var d time.Duration
		d, err = time.ParseDuration(within)
		f.Since = time.Now().Add(-d).Truncate(time.Minute)
	} else if since := c.QueryParam("since"); since != "" {
		f.Since, err = time.Parse(time.RFC3339, since)
	}
	if err != nil {
		return f, problem.New(
			problem.InvalidRequest,
			"The time in the address cannot be read. Write within=24h or since=2027-03-01T09:00:00Z.",
		)
	}
	return f, nil
}

func (h *handler) showIncidents(c echo.Context) (err error) {
	box := inboxView{form: kit.Queried(c)}
	if box.filter, err = incidentFilterOf(c); err != nil {
		return err
	}
	if box.conditions, err = h.load.Conditions(c, box.form); err != nil {
		return err
	}
	box.filter.Data = box.conditions.Data
	if box.processes, err = h.load.ProcessOptions(c); err != nil {
		return err
	}
	if box.notifications, err = h.load.NewestNotifications(c); err != nil {
		return err
	}
	newest := lists.Paging{Limit: shownApprovals}
	if box.approvals, err = h.loadApprovals(c, newest, newest); err != nil {
		return err
	}
	err = h.loadInbox(c, &box)
	if refusal := problem.From(err); refusal != nil {
		box.form.Refusal = refusal
		return kit.Render(c, refusal.Code.Status(), incidentsPage(box))
	} else if err != nil {
		return err
	}
	return kit.Show(c, incidentsPage(box))
}

func (h *handler) loadInbox(c echo.Context, box *inboxView) (err error) {
	if box.conditions.Refusal != nil {
		return box.conditions.Refusal
	}
	ctx, f := c.Request().Context(), box.filter
	if f.Limit = shownGroups; box.isOneGroup() {
		f.After = ""
	}
	if box.Inbox, err = h.inbox.Groups(ctx, kit.Actor(c), f); err != nil {
		return err
	}
	box.pager = kit.PagerOf(c, "after", box.Next)
	for _, g := range box.Items {
		s, err := h.load.Subject(c, cases.Ref{Definition: g.Definition, DefinitionVersion: g.DefinitionVersion})
		if err != nil {
			return err
		}
		box.groups = append(box.groups, inboxGroup{s, g, *cmp.Or(g.Activity, new("")), g.Latest})
	}
	if box.isOneGroup() && len(box.groups) == 1 {
		page, err := h.inbox.Search(ctx, kit.Actor(c), box.filter)
		box.groups[0].incidents, box.pager = page.Items, kit.PagerOf(c, "after", page.Next)
		return err
	}
	return nil
}

func (box inboxView) isOneGroup() bool { return box.filter.Exact && box.filter.Definition != "" }

func (box inboxView) mayRecover(ctx context.Context) bool {
	return box.filter.Status == cases.IncidentOpen && box.filter.DefinitionVersion == 0 && kit.Can(ctx, accounts.Recover)
}

func (box inboxView) isNarrowed() bool {
	f := box.filter
	return strings.TrimSpace(f.Search)+f.Definition+f.Activity+f.Code+f.Key+f.After != "" || !f.Since.IsZero()
}

// activityOptions offers the activities of the groups on the page.
func (box inboxView) activityOptions() []kit.Option {
	options := []kit.Option{{Label: "Any"}}
	add := func(key, title string) {
		if !slices.ContainsFunc(options, func(o kit.Option) bool { return o.Value == key }) {
			options = append(options, kit.Option{Value: key, Label: title})
		}
	}
	for _, g := range box.groups {
		add(g.activity, g.Title(g.activity))
	}
	add(box.filter.Activity, box.filter.Activity)
	return options
}

// groupPath lists all of a group, under the filters that are in force.
func (box inboxView) groupPath(g inboxGroup) string {
	query := maps.Clone(box.form.Values)
	maps.Copy(query, g.query())
	query.Set("exact", "true")
	query.Del("after")
	return "/incidents?" + query.Encode()
}

// batchPath selects just the incidents that a group counts, and none that opens later.
func (box inboxView) batchPath(g inboxGroup) string {
	query := g.query()
	query.Set("exact", "true")
	query.Set("through", g.Newest.UTC().Format(time.RFC3339Nano))
	query["words"], query["prefixes"] = box.Words, box.Prefixes
	if key := box.filter.Key; key != "" {
		query.Set("key", key)
	}
	if condition := box.filter.Where; condition != "" {
		query.Set("where", condition)
	}
	if since := box.filter.Since; !since.IsZero() {
		query.Set("since", since.UTC().Format(time.RFC3339Nano))
	}
	return "/batches/new?" + query.Encode()
}

func (g inboxGroup) query() url.Values {
	return url.Values{"definition": {g.Definition}, "activity": {g.activity}, "code": {g.Code}}
}

func (g inboxGroup) id() string { return fmt.Sprintf("group-%x", g.query().Encode()) }

func (g inboxGroup) title() string {
	if g.activity != "" {
		return g.Title(g.activity)
	}
	return g.IncidentTitle(cases.IncidentSummary{Code: g.Code})
}
