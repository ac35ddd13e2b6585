package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/batches"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	batchCasesRequest struct {
		ID string `path:"id"`
		batches.CaseFilter
	}
	batchDecision struct {
		Note string `json:"note,omitempty"`
	}
	batchExclusion struct {
		Cases []string `json:"cases" doc:"Their ids."`
	}
	excludeRequest struct {
		ID   string `path:"id"`
		Body batchExclusion
	}
	decideBatchRequest struct {
		ID   string `path:"id"`
		Body *batchDecision
	}
)

func (a *api) batchRoutes() {
	handle(a, route{id: "proposeBatch", path: "POST /batches", need: accounts.Recover, status: http.StatusCreated,
		summary: "Preview one remedy across many cases"},
		func(ctx context.Context, actor accounts.Actor, in *struct{ Body batches.BatchRequest }) (batches.Batch, error) {
			return a.Batches.Propose(ctx, actor, in.Body)
		})
	handle(a, route{id: "listBatches", path: "GET /batches", need: accounts.ReadCases, summary: "List batches, newest first"},
		func(ctx context.Context, actor accounts.Actor, in *lists.Paging) (lists.Page[batches.Batch], error) {
			return a.Batches.Batches(ctx, actor, *in)
		})
	handle(a, route{id: "getBatch", path: "GET /batches/{id}", need: accounts.ReadCases, summary: "Get a batch with its progress"},
		func(ctx context.Context, actor accounts.Actor, in *idRequest) (batches.Batch, error) {
			return a.Batches.Batch(ctx, actor, in.ID)
		})
	handle(a, route{id: "listBatchCases", path: "GET /batches/{id}/cases", need: accounts.ReadCases,
		summary: "List a batch's cases with their results"},
		func(ctx context.Context, actor accounts.Actor, in *batchCasesRequest) (lists.Page[batches.BatchCase], error) {
			return a.Batches.Cases(ctx, actor, in.ID, in.CaseFilter)
		})
	handle(a, route{id: "approveBatch", path: "POST /batches/{id}/approve", need: accounts.Recover,
		summary: "Apply a batch, in the background"},
		func(ctx context.Context, actor accounts.Actor, in *decideBatchRequest) (batches.Batch, error) {
			return a.Batches.Approve(ctx, actor, in.ID, orZero(in.Body).Note)
		})
	handle(a, route{id: "excludeFromBatch", path: "POST /batches/{id}/exclude", need: accounts.Recover,
		summary: "Leave cases out of a batch before it is approved"},
		func(ctx context.Context, actor accounts.Actor, in *excludeRequest) (batches.Batch, error) {
			return a.Batches.Exclude(ctx, actor, in.ID, in.Body.Cases)
		})
	handle(a, route{id: "stopBatch", path: "POST /batches/{id}/stop", need: accounts.Recover,
		summary: "Stop a batch, and leave the cases that have not had their turn as they are"},
		func(ctx context.Context, actor accounts.Actor, in *idRequest) (batches.Batch, error) {
			return a.Batches.Stop(ctx, actor, in.ID)
		})
	handle(a, route{id: "rejectBatch", path: "POST /batches/{id}/reject", need: accounts.Recover,
		summary: "Reject a batch and change no case"},
		func(ctx context.Context, actor accounts.Actor, in *decideBatchRequest) (batches.Batch, error) {
			return a.Batches.Reject(ctx, actor, in.ID, orZero(in.Body).Note)
		})
}
