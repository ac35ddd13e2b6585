package api

import (
	"context"
	"net/http"
	"regexp"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	newExecution struct {
		Activity string `json:"activity"`
		Item     scalar `json:"item,omitempty" doc:"The row's key, for an activity that is for each row."`
	}
	commit struct {
		Outputs casefile.Input `json:"outputs,omitempty" doc:"Every key is a write, even of an unchanged value. Null clears a field."`
	}
	newDecision struct {
		Gateway string `json:"gateway"`
		To      string `json:"to"`
	}
)

// executionCommand is a command that answers with its case or an incident, which may be long.
type executionCommand[B any] struct {
	CaseID string `path:"case"`
	N      int    `path:"n"`
	Prefer string `header:"Prefer" doc:"With return=minimal, the answer leaves out the document, or the diagnosis."`
	Body   B
}

var returnMinimal = regexp.MustCompile(`(?i)(^|,)\s*return\s*=\s*"?minimal"?\s*($|[,;])`)

func (in *executionCommand[B]) heed(ctx context.Context) context.Context {
	if returnMinimal.MatchString(in.Prefer) {
		return cases.Minimal(ctx)
	}
	return ctx
}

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
			return a.Cases.StartFor(ctx, actor, in.CaseID, in.Body.Activity, string(in.Body.Item))
		})
	handle(a, route{id: "commit", path: "POST /cases/{case}/executions/{n}/commit", need: accounts.DoTasks,
		summary: "End an execution with its outputs"},
		func(ctx context.Context, actor accounts.Actor, in *executionCommand[*commit]) (cases.Case, error) {
			return a.Cases.Commit(in.heed(ctx), actor, in.CaseID, in.N, orZero(in.Body).Outputs)
		})
	handle(a, route{id: "abort", path: "POST /cases/{case}/executions/{n}/abort", need: accounts.DoTasks,
		summary: "End an execution without outputs, and open an incident"},
		func(ctx context.Context, actor accounts.Actor, in *executionCommand[cases.Failure]) (cases.Incident, error) {
			return a.Cases.Abort(in.heed(ctx), actor, in.CaseID, in.N, in.Body)
		})
	handle(a, route{id: "release", path: "POST /cases/{case}/executions/{n}/release", need: accounts.DoTasks,
		summary: "Cancel an execution and offer its task again"},
		func(ctx context.Context, actor accounts.Actor, in *partRequest) (cases.Case, error) {
			return a.Cases.Release(ctx, actor, in.CaseID, in.N)
		})
	handle(a, route{id: "confirm", path: "POST /cases/{case}/executions/{n}/confirm", need: accounts.DoTasks,
		summary: "Give a deferred execution its real outputs"},
		func(ctx context.Context, actor accounts.Actor, in *executionCommand[*commit]) (cases.Case, error) {
			return a.Cases.Confirm(in.heed(ctx), actor, in.CaseID, in.N, orZero(in.Body).Outputs)
		})
	handle(a, route{id: "compensate", path: "POST /cases/{case}/executions/{n}/compensation", need: accounts.ReportCompensations,
		summary: "Report on the compensation that is due"},
		func(ctx context.Context, actor accounts.Actor, in *executionCommand[cases.Outcome]) (cases.Case, error) {
			return a.Cases.Compensate(in.heed(ctx), actor, in.CaseID, in.N, in.Body)
		})
	handle(a, route{id: "choose", path: "POST /cases/{case}/decisions", need: accounts.DoTasks,
		summary: "Take one of the case's choices: a branch on which no activity comes first"},
		func(ctx context.Context, actor accounts.Actor, in *caseCommand[newDecision]) (cases.Case, error) {
			return a.Cases.Choose(ctx, actor, in.CaseID, in.Body.Gateway, in.Body.To)
		})
}
