package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

type incidentRequest struct {
	CaseID string `path:"case"`
	N      int    `path:"n"`
	Beta   string `query:"beta" doc:"Below 1 favours covering the suspect data, above 1 keeping work. The definition's if left out."`
}

func (a *api) incidentRoutes() {
	handle(a, route{id: "listIncidents", path: "GET /incidents", need: accounts.ReadCases, summary: "List incidents, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *inbox.IncidentFilter) (where.Matches[cases.IncidentSummary], error) {
			return a.Inbox.Search(ctx, actor, *in)
		})
	handle(a, route{id: "listIncidentGroups", path: "GET /incidents/groups", need: accounts.ReadCases,
		summary: "Count incidents by definition, activity and code, the largest group first"},
		func(ctx context.Context, actor accounts.Actor, in *inbox.IncidentFilter) (inbox.Inbox, error) {
			return a.Inbox.Groups(ctx, actor, *in)
		})
	handle(a, route{id: "contrastIncidents", path: "GET /incidents/contrast", need: accounts.ReadCases,
		summary: "Find what the failures of a group have in common"},
		func(ctx context.Context, actor accounts.Actor, in *inbox.ContrastRequest) (inbox.Contrast, error) {
			return a.Contrasts.Of(ctx, actor, *in)
		})
	listParts(a, "listCaseIncidents", "incidents", a.Cases.CaseIncidents)
	handle(a, route{id: "getIncident", path: "GET /cases/{case}/incidents/{n}", need: accounts.ReadCases,
		summary: "Get an incident with its bad fields and ranked candidates"},
		func(ctx context.Context, actor accounts.Actor, in *incidentRequest) (cases.Incident, error) {
			return a.Cases.Incident(ctx, actor, in.CaseID, in.N, in.Beta)
		})
	handle(a, route{id: "report", path: "POST /cases/{case}/incidents", need: accounts.Recover, status: http.StatusCreated,
		summary: "Open an incident although nothing aborted"},
		func(ctx context.Context, actor accounts.Actor, in *caseCommand[cases.Report]) (cases.Incident, error) {
			return a.Cases.Report(ctx, actor, in.CaseID, in.Body)
		})
}
