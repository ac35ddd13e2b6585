package temporal_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"
)

func (r *rig) useConverter(dc converter.DataConverter) {
	r.t.Helper()
	var err error
	r.client, err = client.DialContext(r.ctx, client.Options{HostPort: engineAddress, Logger: quiet, DataConverter: dc})
	must(r.t, err)
	r.t.Cleanup(r.client.Close)
}

func TestProtobufGoesThroughTheDataConverter(t *testing.T) {
	t.Parallel()
	r := newRig(t, chain("{key: workflowId, type: text}, {key: runId, type: text}", "pay, reads: [], writes: [runId], effect: compensable", fileStep))
	r.activity("pay", func(context.Context) (*common.WorkflowExecution, error) {
		r.do("pay")
		return &common.WorkflowExecution{RunId: "kept"}, nil
	})
	r.failsOnce("file")
	r.start(func(ctx workflow.Context, in *common.WorkflowExecution) (string, error) {
		var paid *common.WorkflowExecution
		err := errors.Join(call(usual(ctx), "pay", &paid), call(usual(ctx), "file", nil))
		return in.GetWorkflowId() + " " + paid.GetRunId(), err
	}, &common.WorkflowExecution{WorkflowId: "wrong"})
	r.wantFailure("file is down")
	equal(t, "document", string(r.theCase().Fields), `{"runId":"kept","workflowId":"wrong"}`)

	r.approve(`{"remedy": "correct", "fields": {"workflowId": "right"}}`)
	wantResult(r, "right kept")
	r.wantWork("pay")
}

func TestStartValueThatIsNoObjectCanBeCorrected(t *testing.T) {
	t.Parallel()
	r := newRig(t, chain("{key: input, type: text}", fileStep))
	r.failsOnce("file")
	r.start(func(ctx workflow.Context, name string, second int) (string, error) {
		return fmt.Sprint(name, second), call(usual(ctx), "file", nil)
	}, "wrong", 2)
	r.wantFailure("file is down")
	r.approve(`{"remedy": "correct", "fields": {"input": "right"}}`)
	wantResult(r, "right2")
}

func TestStartValueThatDoesNotFitTheArgumentIsPutToAPerson(t *testing.T) {
	t.Parallel()
	r := newRig(t, chain("{key: amount, type: decimal}", chargeStep))
	r.activity("charge", r.charge)
	r.start(func(ctx workflow.Context, o order) (int, error) { return o.Amount, call(usual(ctx), "charge", nil, o) }, order{500})
	r.wantFailure("too much")
	r.approve(`{"remedy": "correct", "fields": {"amount": "50.5"}}`)
	equal(t, "says why", strings.HasPrefix(r.incident().Reason, "The corrected start values do not fit"), true)
	r.approve(`{"remedy": "correct", "fields": {"amount": "50"}}`)
	wantResult(r, 50)
}

func TestKeptResultIsExactlyAsItWas(t *testing.T) {
	t.Parallel()
	type price struct {
		Net   float64   `json:"net"`
		Tax   float64   `json:"tax"`
		Gross float64   `json:"gross"`
		At    time.Time `json:"at"`
	}
	r := newRig(t, chain("{key: net, type: decimal}, {key: tax, type: decimal}, {key: gross, type: decimal, formula: net + tax}",
		"price, reads: []", "scan, reads: []", "count, reads: []", fileStep))
	r.activity("price", func(context.Context) (price, error) {
		r.do("price")
		return price{10.5, 2, 12.5, time.Date(2027, 3, 1, 9, 0, 0, 0, time.FixedZone("", 3600))}, nil
	})
	r.activity("scan", func(context.Context) ([]byte, error) { r.do("scan"); return []byte{0, 255}, nil })
	r.activity("count", func(context.Context) (int64, error) { r.do("count"); return 9007199254740993, nil })
	r.failsOnce("file")
	r.start(func(ctx workflow.Context, name string) (string, error) {
		var (
			p     price
			scan  []byte
			count int64
		)
		ctx = usual(ctx)
		err := errors.Join(call(ctx, "price", &p), call(ctx, "scan", &scan), call(ctx, "count", &count), call(ctx, "file", nil))
		return fmt.Sprintf("%s %v %v %v %s %d %d", name, p.Net, p.Tax, p.Gross, p.At.Format(time.RFC3339), scan, count), err
	}, "wrong")
	r.wantFailure("file is down")

	r.approve(`{"remedy": "correct", "fields": {"tax": "2.25"}}`)
	wantResult(r, "wrong 10.5 2.25 12.5 2027-03-01T09:00:00+01:00 [0 255] 9007199254740993")
	r.wantWork("price", "scan", "count")
}

// scrambler is a codec with a key for each activity, which refuses what it has not encoded.
type scrambler struct{ key string }

func (scrambler) WithSerializationContext(of converter.SerializationContext) converter.PayloadCodec {
	activity, _ := of.(converter.ActivitySerializationContext)
	return scrambler{activity.ActivityType}
}

func (s scrambler) Encode(payloads []*common.Payload) (encoded []*common.Payload, err error) {
	for _, payload := range payloads {
		data, err := payload.Marshal()
		if err != nil {
			return nil, err
		}
		slices.Reverse(data)
		encoded = append(encoded, &common.Payload{Metadata: map[string][]byte{"encoding": []byte("binary/scrambled/" + s.key)}, Data: data})
	}
	return encoded, nil
}

func (s scrambler) Decode(payloads []*common.Payload) (decoded []*common.Payload, err error) {
	for _, payload := range payloads {
		if encoding := string(payload.GetMetadata()["encoding"]); encoding != "binary/scrambled/"+s.key {
			return nil, fmt.Errorf("%s is not for the key %q", encoding, s.key)
		}
		data, plain := slices.Clone(payload.GetData()), &common.Payload{}
		slices.Reverse(data)
		if err := plain.Unmarshal(data); err != nil {
			return nil, err
		}
		decoded = append(decoded, plain)
	}
	return decoded, nil
}

func TestValuesBehindACodecAreSentOnlyByChoice(t *testing.T) {
	t.Parallel()
	dc := converter.NewCodecDataConverter(converter.GetDefaultDataConverter(), scrambler{})
	r := bareRig(t)
	r.useConverter(dc)
	r.connect(chain("{key: receipt, type: text}", payStep, fileStep))
	flow := func(ctx workflow.Context, _ map[string]string) (receipt, error) {
		workflow.GetSignalChannel(ctx, "go").Receive(ctx, nil)
		return payThenFile(ctx)
	}
	r.start(flow, map[string]string{"card": "secret"})
	must(t, r.poll(func() bool {
		return slices.ContainsFunc(r.history(""), func(e *history.HistoryEvent) bool {
			return strings.Contains(e.GetWorkflowTaskFailedEventAttributes().GetFailure().GetMessage(), "set Connector.DecodeWith")
		})
	}))
	r.worker.Stop()
	equal(t, "cases", len(r.cases()), 0)

	r.connector.DecodeWith = dc
	r.worker = r.connector.NewWorker(r.id, patient)
	r.activity("pay", r.payOnce)
	r.failsOnce("file")
	r.serve(flow)
	r.signal("go", "secret")
	r.wantFailure("file is down")
	r.approve(retry)
	wantResult(r, receipt{"receipt 1"})
	equal(t, "document", string(r.theCase().Fields), `{"card":"secret","go_result":"secret","receipt":"receipt 1"}`)
	for _, event := range r.history("") {
		if text := event.String(); strings.Contains(text, "secret") || strings.Contains(text, "receipt 1") {
			t.Errorf("the history has a value in the clear: %s", text)
		}
	}
}
