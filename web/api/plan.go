package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

type (
	proposeRequest struct {
		CaseID  string `path:"case"`
		N       int    `path:"n"`
		Preview bool   `query:"preview" doc:"Shows the plan and stores nothing."`
		Body    cases.PlanRequest
	}
	rejection struct {
		Note string `json:"note"`
	}
)

func (r *proposeRequest) storesNothing() bool { return r.Preview }

func (a *api) planRoutes() {
	listParts(a, "listPlans", "plans", a.Cases.Plans)
	getPart(a, "getPlan", "plans", "Get a plan", accounts.ReadCases, a.Cases.Plan)
	handle(a, route{id: "propose", path: "POST /cases/{case}/incidents/{n}/plans", need: accounts.Recover, status: http.StatusCreated,
		summary: "Make a plan for an incident"},
		func(ctx context.Context, actor accounts.Actor, in *proposeRequest) (cases.Plan, error) {
			if in.Preview {
				return a.Cases.Preview(ctx, actor, in.CaseID, in.N, in.Body)
			}
			return a.Cases.Propose(ctx, actor, in.CaseID, in.N, in.Body)
		})
	answers := a.operation(http.MethodPost, "/cases/{case}/incidents/{n}/plans").Responses
	answers["200"] = &huma.Response{Description: "A preview, which is not stored.", Content: answers["201"].Content}
	handle(a, route{id: "approve", path: "POST /cases/{case}/plans/{n}/approve", need: accounts.Recover, summary: "Apply a plan"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[*cases.Approval]) (cases.Plan, error) {
			return a.Cases.Approve(ctx, actor, in.CaseID, in.N, orZero(in.Body))
		})
	handle(a, route{id: "reject", path: "POST /cases/{case}/plans/{n}/reject", need: accounts.Recover,
		summary: "Reject a plan and leave its incident open"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[rejection]) (cases.Plan, error) {
			return a.Cases.Reject(ctx, actor, in.CaseID, in.N, in.Body.Note)
		})
}
