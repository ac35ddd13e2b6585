package api

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/intake"
)

// eventBatchAnswer and eventBatchItem describe what [api.receiveBatch] puts together from stored answers.
type (
	eventBatchAnswer struct {
		Items []eventBatchItem `json:"items" nullable:"false" doc:"One for each event, in order."`
	}
	eventBatchItem struct{}

	takenEvent struct {
		Status int `json:"status" enum:"200,202" doc:"What the event would have got by itself."`
		intake.Answer
	}
)

// Schema implements [huma.SchemaProvider].
func (eventBatchItem) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{refTo[takenEvent](r), refTo[failure](r)}}
}

// Schema implements [huma.SchemaProvider].
func (eventAnswer) Schema(r huma.Registry) *huma.Schema {
	return &huma.Schema{OneOf: []*huma.Schema{refTo[intake.Answer](r), refTo[eventBatchAnswer](r)}}
}

// describeEvents adds the three modes of CloudEvents, which the route reads by itself.
func (a *api) describeEvents() {
	schemas := a.huma.OpenAPI().Components.Schemas
	event, data := refTo[cloudEvent](schemas), refTo[eventData](schemas)
	batch := &huma.Schema{Type: huma.TypeArray, Items: event}

	attributes := schemas.Schema(reflect.TypeFor[cloudEvent](), false, "")
	attributes.AdditionalProperties = true
	attributes.Properties["data"] = &huma.Schema{OneOf: []*huma.Schema{data, onlyNull()}}

	op := a.operation(http.MethodPost, "/events")
	op.RequestBody.Description = "In binary mode the body is the event's data, and its attributes are the ce- headers."
	op.RequestBody.Content = map[string]*huma.MediaType{
		structuredType: {Schema: event},
		batchType:      {Schema: batch},
		jsonType:       {Schema: &huma.Schema{OneOf: []*huma.Schema{data, event, batch}}},
	}
	for _, name := range []string{"specversion", "id", "source", "type", "subject", "time", "caseseq"} {
		description := "In binary mode: the event's " + name + ", percent-encoded."
		if slices.Contains(attributes.Required, name) {
			description += " That mode needs it."
		}
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: "ce-" + name, In: "header", Description: description, Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	op.Responses["202"] = &huma.Response{
		Description: "The event is held until those with a lower caseseq have come.",
		Content:     map[string]*huma.MediaType{jsonType: {Schema: refTo[intake.Answer](schemas)}},
	}
}

// onlyNull does without the type null, which the file's copy in OpenAPI 3.0 could not have.
func onlyNull() *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, Nullable: true, Enum: []any{nil}}
}
