package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	diffRequest struct {
		CaseID string `path:"case"`
		From   int    `query:"from" required:"true" doc:"A version's number."`
		To     int    `query:"to" required:"true" doc:"Another, earlier or later."`
	}
	exportRequest struct {
		CaseID string `path:"case"`
		Format string `query:"format" enum:"json,csv" default:"json"`
	}
)

func (a *api) historyRoutes() {
	handle(a, route{id: "diffVersions", path: "GET /cases/{case}/diff", need: accounts.ReadCases, summary: "Compare two versions of the document"},
		func(ctx context.Context, actor accounts.Actor, in *diffRequest) (cases.Diff, error) {
			return a.Cases.Diff(ctx, actor, in.CaseID, in.From, in.To)
		})
	handle(a, route{id: "listProvenance", path: "GET /cases/{case}/provenance", need: accounts.ReadCases,
		summary: "List who wrote each field, and from what"},
		func(ctx context.Context, actor accounts.Actor, in *caseRequest) (lists.Page[cases.Provenance], error) {
			return a.Cases.Provenance(ctx, actor, in.CaseID)
		})
	handle(a, route{id: "exportHistory", path: "GET /cases/{case}/export", need: accounts.ReadCases, summary: "Download the whole history"},
		func(ctx context.Context, actor accounts.Actor, in *exportRequest) (func(huma.Context), error) {
			export, err := a.History.Export(ctx, actor, in.CaseID, in.Format)
			return func(hc huma.Context) {
				hc.SetHeader("Content-Type", export.ContentType)
				hc.SetHeader("Content-Disposition", export.ContentDisposition)
				if err := export.Write(hc.BodyWriter()); err != nil {
					a.Logger.WarnContext(ctx, "export cut off", "case", in.CaseID, "error", err)
					panic(http.ErrAbortHandler) // so that the client cannot take a part for the whole
				}
			}, err
		})
	a.operation(http.MethodGet, "/cases/{case}/export").Responses["200"].Content = map[string]*huma.MediaType{
		jsonType: {}, "text/csv": {},
	}
}
