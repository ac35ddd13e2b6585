package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/automation"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/inbox"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	signalRequest     struct{ Body automation.NewSignal }
	precedentsRequest struct {
		CaseID string `path:"case"`
		N      int    `path:"n"`
		lists.Paging
	}
)

func (a *api) ruleRoutes() {
	handle(a, route{id: "raiseSignal", path: "POST /signals", need: accounts.SendEvents, status: http.StatusAccepted,
		summary: "Raise a signal for the rules that listen for it"},
		func(ctx context.Context, actor accounts.Actor, in *signalRequest) (automation.Signal, error) {
			return a.Automation.Raise(ctx, actor, in.Body)
		})
	handle(a, route{id: "listFirings", path: "GET /firings", need: accounts.ReadCases, summary: "List what rules have done, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *automation.FiringFilter) (lists.Page[automation.Firing], error) {
			return a.Automation.Firings(ctx, actor, *in)
		})
	handle(a, route{id: "listNotifications", path: "GET /notifications", need: anyRole, summary: "List notifications, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *inbox.NotificationFilter) (lists.Page[cases.Notification], error) {
			return a.Inbox.Notifications(ctx, actor, *in)
		})
	handle(a, route{id: "dismiss", path: "POST /cases/{case}/notifications/{n}/dismiss", need: anyRole, summary: "Take a notification out of the inbox"},
		func(ctx context.Context, actor accounts.Actor, in *partRequest) (cases.Notification, error) {
			return a.Inbox.Dismiss(ctx, actor, in.CaseID, in.N)
		})

	handle(a, route{id: "listPrecedents", path: "GET /cases/{case}/incidents/{n}/precedents", need: accounts.ReadCases,
		summary: "List the resolved incidents of the same process, nearest first"},
		func(ctx context.Context, actor accounts.Actor, in *precedentsRequest) (lists.Page[inbox.NearPrecedent], error) {
			return a.Inbox.Precedents(ctx, actor, in.CaseID, in.N, in.Paging)
		})
	handle(a, route{id: "annotate", path: "POST /cases/{case}/incidents/{n}/annotation", need: accounts.Recover,
		summary: "Annotate or retire the precedent that a resolved incident has set"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[inbox.Annotation]) (inbox.Precedent, error) {
			return a.Inbox.Annotate(ctx, actor, in.CaseID, in.N, in.Body)
		})
}
