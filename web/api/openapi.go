package api

import (
	"maps"
	"net/http"
	"path"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"
)

const (
	jsonType     = "application/json"
	schemaPrefix = "#/components/schemas/"
)

// operation returns the description of a route that has been added, for what huma cannot tell from its types.
func (a *api) operation(method, route string) *huma.Operation {
	item := a.huma.OpenAPI().Paths[prefix+route]
	return map[string]*huma.Operation{http.MethodGet: item.Get, http.MethodPost: item.Post, http.MethodPut: item.Put}[method]
}

func refTo[T any](r huma.Registry) *huma.Schema { return r.Schema(reflect.TypeFor[T](), true, "") }

func rawBytes() *huma.Schema { return &huma.Schema{Type: huma.TypeString, Format: "binary"} }

// takeAnyType describes a route that tells from the body itself what it has been sent.
func takeAnyType(op *huma.Operation) {
	op.RequestBody.Content["*/*"] = &huma.MediaType{Schema: rawBytes()}
}

// anyValue stands for [versioning.Value] in the description.
type anyValue struct{}

// Schema implements [huma.SchemaProvider].
func (anyValue) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Description: `A value of its field's type. Whatever that type, an engine's value that did not fit ` +
		`is the object {"backstitch.digest": "sha256:…"}.`}
}

// describeTolerance says what each side allows the other. It comes after the last route.
func (a *api) describeTolerance() {
	var requests, answers []*huma.Schema
	for _, item := range a.huma.OpenAPI().Paths {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op == nil {
				continue
			}
			if op.RequestBody != nil {
				requests = appendSchemas(requests, op.RequestBody.Content)
			}
			for _, answer := range op.Responses {
				answers = appendSchemas(answers, answer.Content)
			}
		}
	}

	named := a.huma.OpenAPI().Components.Schemas.Map()
	openAnswers(named, requests, answers)
	walk(named, requests, allowNulls)
}

// openAnswers lets every object in an answer have more keys, so that a client made from today's file
// works with later servers. Requests stay closed, since huma checks them by these same schemas.
// What is in both gets an open copy.
func openAnswers(schemas map[string]*huma.Schema, requests, answers []*huma.Schema) {
	inRequests := map[string]bool{}
	walk(schemas, requests, func(s *huma.Schema) { inRequests[s.Ref] = true })
	walk(schemas, answers, func(s *huma.Schema) {
		if s.Ref != "" && inRequests[s.Ref] {
			name := path.Base(s.Ref)
			if schemas["Echoed"+name] == nil {
				schemas["Echoed"+name] = copyOf(schemas[name])
			}
			s.Ref = schemaPrefix + "Echoed" + name
		}
		if s.AdditionalProperties == false {
			s.AdditionalProperties = true
		}
	})
}

// allowNulls says that null is as good as leaving an optional member out.
func allowNulls(object *huma.Schema) {
	for name, member := range object.Properties {
		if slices.Contains(object.Required, name) {
			continue
		}
		if member.OneOf != nil { // of which only one may match
			member = member.OneOf[len(member.OneOf)-1]
		}
		if member.Enum != nil && !member.Nullable {
			member.Enum = append(member.Enum, nil)
		}
		member.Nullable = member.Type != "" && member.Format != "binary"
	}
}

func appendSchemas(all []*huma.Schema, content map[string]*huma.MediaType) []*huma.Schema {
	for _, media := range content {
		all = append(all, media.Schema)
	}
	return all
}

// walk visits the pending schemas and all that they lead to, once each. It follows a reference as visit leaves it.
func walk(named map[string]*huma.Schema, pending []*huma.Schema, visit func(*huma.Schema)) {
	for seen := map[*huma.Schema]bool{nil: true}; len(pending) > 0; pending = pending[1:] {
		s := pending[0]
		if seen[s] {
			continue
		}
		seen[s] = true
		visit(s)
		values, _ := s.AdditionalProperties.(*huma.Schema)
		pending = append(pending, named[path.Base(s.Ref)], s.Items, values)
		pending = append(pending, s.OneOf...)
		pending = slices.AppendSeq(pending, maps.Values(s.Properties))
	}
}

// copyOf copies a schema with its members and items, but not what they refer to.
func copyOf(s *huma.Schema) *huma.Schema {
	if s == nil {
		return nil
	}
	clone := *s
	clone.Items, clone.Properties = copyOf(s.Items), maps.Clone(s.Properties)
	for name, member := range clone.Properties {
		clone.Properties[name] = copyOf(member)
	}
	return &clone
}
