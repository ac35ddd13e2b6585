package api

import (
	"context"
	"net/http"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/lists"
)

type (
	defineRequest struct {
		RawBody []byte `contentType:"application/yaml"`
	}
	definitionRequest struct {
		Key     string `path:"key"`
		Version int    `query:"version" doc:"The latest if left out."`
	}
)

func (a *api) definitionRoutes() {
	handle(a, route{id: "define", path: "POST /definitions", need: accounts.Administer,
		summary: "Store a definition, in YAML or JSON, as the latest version of its process"},
		func(ctx context.Context, actor accounts.Actor, in *defineRequest) (definitions.DefinitionVersion, error) {
			return a.Definitions.Define(ctx, actor, in.RawBody)
		})
	takeAnyType(a.operation(http.MethodPost, "/definitions"))
	handle(a, route{id: "listDefinitions", path: "GET /definitions", need: accounts.ReadDefinitions,
		summary: "List the latest version of each process"},
		func(ctx context.Context, actor accounts.Actor, in *lists.Paging) (lists.Page[definitions.DefinitionSummary], error) {
			return a.Definitions.List(ctx, actor, *in)
		})
	handle(a, route{id: "getDefinition", path: "GET /definitions/{key}", need: accounts.ReadDefinitions,
		summary: "Get a definition"},
		func(ctx context.Context, actor accounts.Actor, in *definitionRequest) (definitions.DefinitionVersion, error) {
			return a.Definitions.Definition(ctx, actor, in.Key, in.Version)
		})
}
