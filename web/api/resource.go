package api

import (
	"context"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/process"
)

type (
	resourceRequest struct {
		Key string `path:"key"`
	}
	putResourceRequest struct {
		Key  string `path:"key"`
		Body cases.ResourceChange
	}
	constraintsRequest struct {
		Key     string `path:"key"`
		Version int    `query:"version" doc:"The latest if left out."`
		lists.Paging
	}
	relationsRequest struct {
		Key     string `path:"key"`
		Version int    `query:"version" doc:"The latest if left out."`
		A       string `query:"a" required:"true" doc:"An activity."`
		B       string `query:"b" required:"true" doc:"Another."`
	}
)

func (a *api) resourceRoutes() {
	handle(a, route{id: "listResources", path: "GET /resources", need: anyRole, summary: "List the shared resources"},
		func(ctx context.Context, actor accounts.Actor, in *lists.Paging) (lists.Page[cases.Resource], error) {
			return a.Cases.Resources(ctx, actor, *in)
		})
	handle(a, route{id: "getResource", path: "GET /resources/{key}", need: anyRole, summary: "Get a shared resource"},
		func(ctx context.Context, actor accounts.Actor, in *resourceRequest) (cases.Resource, error) {
			return a.Cases.Resource(ctx, actor, in.Key)
		})
	handle(a, route{id: "putResource", path: "PUT /resources/{key}", need: accounts.Recover, summary: "Set up or change a shared resource"},
		func(ctx context.Context, actor accounts.Actor, in *putResourceRequest) (cases.Resource, error) {
			return a.Cases.PutResource(ctx, actor, in.Key, in.Body)
		})
	handle(a, route{id: "listConstraints", path: "GET /definitions/{key}/constraints", need: anyRole,
		summary: "List what orders the activities of a definition with no flows"},
		func(ctx context.Context, actor accounts.Actor, in *constraintsRequest) (lists.Page[process.Constraint], error) {
			return a.Definitions.Constraints(ctx, actor, in.Key, in.Version, in.Paging)
		})
	handle(a, route{id: "listRelations", path: "GET /definitions/{key}/relations", need: anyRole,
		summary: "Say how the inputs and outputs of two activities relate"},
		func(ctx context.Context, actor accounts.Actor, in *relationsRequest) (lists.Page[process.Relation], error) {
			return a.Definitions.Relations(ctx, actor, in.Key, in.Version, in.A, in.B)
		})
}
