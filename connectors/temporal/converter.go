package temporal

import (
	"fmt"
	"strings"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"
)

// The SDK does not give an interceptor the data converter of a workflow's context.
// So encode and decode use the two things that apply it and leave no trace in the history.

func (r *run) encode(ctx workflow.Context, values ...any) *common.Payloads {
	err := r.next.NewContinueAsNewError(ctx, r.connector.WorkflowType, values...)
	continued, ok := err.(*workflow.ContinueAsNewError) //nolint:errorlint // the SDK returns it bare
	if !ok {
		panic(err)
	}
	return continued.Input
}

func decode(ctx workflow.Context, payload *common.Payload, into any) error {
	future, settable := workflow.NewFuture(ctx)
	settable.SetValue(&common.Payloads{Payloads: []*common.Payload{payload}})
	return future.Get(ctx, into)
}

// valuesOf puts Go values through the data converter, and takes any codec off again.
func (r *run) valuesOf(ctx workflow.Context, args []any) (values []*value, err error) {
	defer func() {
		if problem := recover(); problem != nil { // which is how the SDK says that a value cannot be encoded
			values, err = nil, fmt.Errorf("encoding a value: %v", problem)
		}
	}()
	for _, payload := range r.encode(ctx, args...).GetPayloads() {
		var raw converter.RawValue
		if err := decode(ctx, payload, &raw); err != nil {
			return nil, err
		}
		values = append(values, valueOf(raw.Payload()))
	}
	return values, nil
}

// payloadsOf returns what a future holds for a result.
func (r *run) payloadsOf(ctx workflow.Context, v *value) *common.Payloads {
	if v == nil {
		return nil
	}
	return r.encode(ctx, v.raw())
}

// requireConsent stops a workflow whose values a codec hides, unless the user has chosen to show them to Backstitch.
// A panic fails only the workflow's task, so it goes on once its worker is set up.
func (r *run) requireConsent(ctx workflow.Context) {
	if r.connector.DecodeWith != nil || workflow.IsReplaying(ctx) {
		return
	}
	probe := jsonValue(toJSON(strings.Repeat("x", 1000))).raw() // long enough for a codec that compresses
	if !proto.Equal(r.encode(ctx, probe).GetPayloads()[0], probe.Payload()) {
		panic("The data converter has a payload codec, and Backstitch would receive values with that taken off. " +
			"To allow this, set Connector.DecodeWith to the client's data converter.")
	}
}

// dataConverter is for payloads outside workflow code.
func (c *Connector) dataConverter(of converter.SerializationContext) converter.DataConverter {
	if c.DecodeWith == nil {
		return converter.GetDefaultDataConverter()
	}
	return converter.WithDataConverterSerializationContext(c.DecodeWith, of)
}

func (c *Connector) workflowConverter(workflowID string) converter.DataConverter {
	return c.dataConverter(converter.WorkflowSerializationContext{Namespace: c.namespace(), WorkflowID: workflowID})
}

func decodeAll(dc converter.DataConverter, payloads *common.Payloads) ([]*value, error) {
	var values []*value
	for _, payload := range payloads.GetPayloads() {
		var raw converter.RawValue
		if err := dc.FromPayload(payload, &raw); err != nil {
			return nil, err
		}
		values = append(values, valueOf(raw.Payload()))
	}
	return values, nil
}

// decodeResult returns nil if there is none.
func decodeResult(dc converter.DataConverter, payloads *common.Payloads) (*value, error) {
	values, err := decodeAll(dc, payloads)
	if len(values) == 0 {
		return nil, err
	}
	return values[0], nil
}
