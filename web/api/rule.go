package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

type (
	signalRequest     struct{ Body cases.NewSignal }
	precedentsRequest struct {
		CaseID string `path:"case"`
		N      int    `path:"n"`
		cases.Paging
	}
)

func (a *api) ruleRoutes() {
	handle(a, route{id: "raiseSignal", path: "POST /signals", need: accounts.SendEvents, status: http.StatusAccepted,
		summary: "Raise a signal for the rules that listen for it"},
		func(ctx context.Context, actor accounts.Actor, in *signalRequest) (cases.Signal, error) {
			return a.Cases.Raise(ctx, actor, in.Body)
		})
	handle(a, route{id: "listFirings", path: "GET /firings", need: accounts.ReadCases, summary: "List what rules have done, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *cases.FiringFilter) (cases.Page[cases.Firing], error) {
			return a.Cases.Firings(ctx, actor, *in)
		})
	handle(a, route{id: "listNotifications", path: "GET /notifications", need: anyRole, summary: "List notifications, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *cases.NotificationFilter) (cases.Page[cases.Notification], error) {
			return a.Cases.Notifications(ctx, actor, *in)
		})
	handle(a, route{id: "dismiss", path: "POST /cases/{case}/notifications/{n}/dismiss", need: anyRole, summary: "Take a notification out of the inbox"},
		func(ctx context.Context, actor accounts.Actor, in *partRequest) (cases.Notification, error) {
			return a.Cases.Dismiss(ctx, actor, in.CaseID, in.N)
		})

	handle(a, route{id: "listPrecedents", path: "GET /cases/{case}/incidents/{n}/precedents", need: accounts.ReadCases,
		summary: "List the resolved incidents of the same process, nearest first"},
		func(ctx context.Context, actor accounts.Actor, in *precedentsRequest) (cases.Page[cases.NearPrecedent], error) {
			return a.Cases.Precedents(ctx, actor, in.CaseID, in.N, in.Paging)
		})
	handle(a, route{id: "annotate", path: "POST /cases/{case}/incidents/{n}/annotation", need: accounts.Recover,
		summary: "Annotate or retire the precedent that a resolved incident has set"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[cases.Annotation]) (cases.Precedent, error) {
			return a.Cases.Annotate(ctx, actor, in.CaseID, in.N, in.Body)
		})
}
