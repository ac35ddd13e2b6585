package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	newExecution struct {
		Activity string `json:"activity"`
	}
	commit struct {
		Outputs casefile.Input `json:"outputs,omitempty" doc:"Every key is a write, even of an unchanged value. Null clears a field."`
	}
	newDecision struct {
		Gateway string `json:"gateway"`
		To      string `json:"to"`
	}
)

func (a *api) executionRoutes() {
	handle(a, route{id: "listTasks", path: "GET /tasks", need: anyRole, summary: "List tasks, oldest first"},
		func(ctx context.Context, actor accounts.Actor, in *cases.TaskFilter) (lists.Page[cases.Task], error) {
			return a.Cases.Tasks(ctx, actor, *in)
		})
	listParts(a, "listExecutions", "executions", a.Cases.Executions)
	getPart(a, "getExecution", "executions", "Get an execution", anyRole, a.Cases.Execution)

	handle(a, route{id: "start", path: "POST /cases/{case}/executions", need: accounts.DoTasks, status: http.StatusCreated,
		summary: "Start a ready activity"},
		func(ctx context.Context, actor accounts.Actor, in *caseCommand[newExecution]) (cases.Execution, error) {
			return a.Cases.Start(ctx, actor, in.CaseID, in.Body.Activity)
		})
	handle(a, route{id: "commit", path: "POST /cases/{case}/executions/{n}/commit", need: accounts.DoTasks,
		summary: "End an execution with its outputs"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[*commit]) (cases.Case, error) {
			return a.Cases.Commit(ctx, actor, in.CaseID, in.N, orZero(in.Body).Outputs)
		})
	handle(a, route{id: "abort", path: "POST /cases/{case}/executions/{n}/abort", need: accounts.DoTasks,
		summary: "End an execution without outputs, and open an incident"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[cases.Failure]) (cases.Incident, error) {
			return a.Cases.Abort(ctx, actor, in.CaseID, in.N, in.Body)
		})
	handle(a, route{id: "release", path: "POST /cases/{case}/executions/{n}/release", need: accounts.DoTasks,
		summary: "Cancel an execution and offer its task again"},
		func(ctx context.Context, actor accounts.Actor, in *partRequest) (cases.Case, error) {
			return a.Cases.Release(ctx, actor, in.CaseID, in.N)
		})
	handle(a, route{id: "confirm", path: "POST /cases/{case}/executions/{n}/confirm", need: accounts.DoTasks,
		summary: "Give a deferred execution its real outputs"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[*commit]) (cases.Case, error) {
			return a.Cases.Confirm(ctx, actor, in.CaseID, in.N, orZero(in.Body).Outputs)
		})
	handle(a, route{id: "compensate", path: "POST /cases/{case}/executions/{n}/compensation", need: accounts.ReportCompensations,
		summary: "Report on the compensation that is due"},
		func(ctx context.Context, actor accounts.Actor, in *partCommand[cases.Outcome]) (cases.Case, error) {
			return a.Cases.Compensate(ctx, actor, in.CaseID, in.N, in.Body)
		})
	handle(a, route{id: "choose", path: "POST /cases/{case}/decisions", need: accounts.DoTasks,
		summary: "Take one of the case's choices: a branch on which no activity comes first"},
		func(ctx context.Context, actor accounts.Actor, in *caseCommand[newDecision]) (cases.Case, error) {
			return a.Cases.Choose(ctx, actor, in.CaseID, in.Body.Gateway, in.Body.To)
		})
}
