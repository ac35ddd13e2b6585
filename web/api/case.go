package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

type (
	caseRequest struct {
		CaseID string `path:"case"`
	}
	// partsRequest asks for a page of a case's executions, plans or the like.
	partsRequest struct {
		CaseID string `path:"case"`
		lists.Paging
	}
	// partRequest is about one of them.
	partRequest struct {
		CaseID string `path:"case"`
		N      int    `path:"n"`
	}
	// partCommand tells one of them to do something.
	partCommand[T any] struct {
		CaseID string `path:"case"`
		N      int    `path:"n"`
		Body   T
	}
	caseCommand[T any] struct {
		CaseID string `path:"case"`
		Body   T
	}
	startCaseRequest struct{ Body cases.NewCase }
	// eraseRequest has no CaseID, which would have its receipt erased with the case's others.
	eraseRequest struct {
		ID string `path:"case"`
	}
)

func (a *api) caseRoutes() {
	handle(a, route{id: "startCase", path: "POST /cases", need: accounts.StartCases, status: http.StatusCreated,
		summary: "Start a case"},
		func(ctx context.Context, actor accounts.Actor, in *startCaseRequest) (cases.Case, error) {
			return a.Cases.StartCase(ctx, actor, in.Body)
		})
	handle(a, route{id: "listCases", path: "GET /cases", need: accounts.ReadCases, summary: "List cases, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *cases.CaseFilter) (where.Matches[cases.ListedCase], error) {
			return a.Cases.Cases(ctx, actor, *in)
		})
	handle(a, route{id: "getCase", path: "GET /cases/{case}", need: accounts.ReadCases, summary: "Get a case with its document"},
		func(ctx context.Context, actor accounts.Actor, in *caseRequest) (cases.Case, error) {
			return a.Cases.Case(ctx, actor, in.CaseID)
		})
	handle(a, route{id: "eraseCase", path: "POST /cases/{case}/erase", need: accounts.Administer,
		summary: "Remove a finished case's values and notes for good, and leave its outline"},
		func(ctx context.Context, actor accounts.Actor, in *eraseRequest) (cases.Case, error) {
			return a.Cases.Erase(ctx, actor, in.ID)
		})
	listParts(a, "listVersions", "versions", a.Cases.Versions)
	getPart(a, "getVersion", "versions", "Get a version of the document", accounts.ReadCases, a.Cases.Version)
	listParts(a, "listHistory", "history", a.History.Events)
	getPart(a, "getEvent", "history", "Get an event of the history", accounts.ReadCases, a.History.Event)
}

func listParts[T any](a *api, id, parts string, list func(context.Context, accounts.Actor, string, lists.Paging) (lists.Page[T], error)) {
	handle(a, route{id: id, path: "GET /cases/{case}/" + parts, need: accounts.ReadCases, summary: "List a case's " + parts + ", oldest first"},
		func(ctx context.Context, actor accounts.Actor, in *partsRequest) (lists.Page[T], error) {
			return list(ctx, actor, in.CaseID, in.Paging)
		})
}

func getPart[T any](a *api, id, parts, summary string, need accounts.Permission, get func(context.Context, accounts.Actor, string, int) (T, error)) {
	handle(a, route{id: id, path: "GET /cases/{case}/" + parts + "/{n}", need: need, summary: summary},
		func(ctx context.Context, actor accounts.Actor, in *partRequest) (T, error) {
			return get(ctx, actor, in.CaseID, in.N)
		})
}
