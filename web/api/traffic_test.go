package api_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"
)

// heldToItsDescription fails the test for each answer, and each request that is accepted, that the OpenAPI file does not describe.
func heldToItsDescription(t *testing.T, server http.Handler) http.Handler {
	t.Helper()
	described := descriptionOf(t, server)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{ResponseWriter: w, request: r.Clone(context.WithoutCancel(r.Context())), status: http.StatusOK}
		r = r.WithContext(r.Context()) // a copy, since net/http goes by the type of the original's body
		r.Body = teeBody{io.TeeReader(r.Body, &x.asked), r.Body}
		server.ServeHTTP(x, r)
		if err := described.check(x); err != nil {
			t.Errorf("OpenAPI: %s %.100s got %d: %.600v", r.Method, r.URL, x.status, err)
		}
	})
}

type teeBody struct {
	io.Reader
	io.Closer
}

// exchange keeps a request and its answer as they pass.
type exchange struct {
	http.ResponseWriter
	request         *http.Request
	status          int
	asked, answered bytes.Buffer
}

func (x *exchange) Unwrap() http.ResponseWriter { return x.ResponseWriter }

func (x *exchange) WriteHeader(status int) {
	x.status = status
	x.ResponseWriter.WriteHeader(status)
}

func (x *exchange) Write(p []byte) (int, error) {
	x.answered.Write(p)
	return x.ResponseWriter.Write(p)
}

// description is the OpenAPI file, ready to check traffic.
type description struct {
	router  routers.Router
	options *openapi3filter.Options
}

// shared is that of every server, so that each schema is compiled once in a run.
var shared struct {
	sync.Mutex
	*description
}

func descriptionOf(t *testing.T, server http.Handler) *description {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.description != nil {
		return shared.description
	}
	file := openAPIFile(t, server, "openapi.json")
	// A client must allow for keys that answers may gain. Today's server must have none that the file lacks.
	// Saying so with a keyword of JSON Schema 2020-12 also keeps the validator from going by the rules of OpenAPI 3.0.
	for name, schema := range file.Components.Schemas {
		if name != "CloudEvent" {
			schema.Value.AdditionalProperties.Has, schema.Value.UnevaluatedProperties.Has = nil, new(false)
		}
	}
	router, err := gorillamux.NewRouter(file)
	if err != nil {
		t.Fatal(err)
	}
	shared.description = &description{router, &openapi3filter.Options{
		IncludeResponseStatus: true, SkipSettingDefaults: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc,
		SchemaValidationOptions: []openapi3.SchemaValidationOption{openapi3.WithJSONSchema2020Cache(&openapi3.JSONSchema2020Cache{})},
	}}
	return shared.description
}

func openAPIFile(t *testing.T, server http.Handler, name string) *openapi3.T {
	t.Helper()
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/api/v1/"+name, nil))
	file, err := openapi3.NewLoader().LoadFromData(answer.Body.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func (d *description) check(x *exchange) error {
	r := x.request
	route, params, err := d.router.FindRoute(r)
	if err != nil {
		isAnOperation := strings.HasPrefix(r.URL.Path, "/api/") && !strings.HasPrefix(r.URL.Path, "/api/v1/openapi")
		if isAnOperation && x.status < http.StatusBadRequest {
			return err
		}
		return nil
	}
	request := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: d.options}
	answer := &openapi3filter.ResponseValidationInput{RequestValidationInput: request, Status: x.status, Header: x.Header(), Options: d.options}
	answerFault := openapi3filter.ValidateResponse(r.Context(), answer.SetBodyBytes(x.answered.Bytes()))
	if x.status >= http.StatusBadRequest {
		return answerFault
	}

	body := bytes.TrimPrefix(x.asked.Bytes(), []byte("\uFEFF"))
	if route.Operation.OperationID == "sendEvents" {
		if body, err = withoutRefusedEvents(body, x.answered.Bytes()); err != nil {
			return err
		}
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set("Content-Type", typeTakenFor(r.Header.Get("Content-Type"), body))
	return errors.Join(answerFault, openapi3filter.ValidateRequest(r.Context(), request))
}

// typeTakenFor is the server's allowance for a caller who does not say what it sends, as with curl.
func typeTakenFor(contentType string, body []byte) string {
	switch {
	case len(body) == 0:
		return ""
	case contentType == "application/x-www-form-urlencoded", contentType == "multipart/form-data": // the latter with no boundary
		return "application/json"
	default:
		return cmp.Or(contentType, "application/json")
	}
}

// withoutRefusedEvents returns what the server has accepted of a batch, and any other body as it is.
func withoutRefusedEvents(body, answer []byte) ([]byte, error) {
	var batch struct{ Items []struct{ Status int } }
	if err := json.Unmarshal(answer, &batch); err != nil || batch.Items == nil {
		return body, err
	}
	var events []json.RawMessage
	if err := json.Unmarshal(body, &events); err != nil || len(events) != len(batch.Items) {
		return nil, errors.Join(err, fmt.Errorf("%d events got %d items", len(events), len(batch.Items)))
	}
	accepted := []json.RawMessage{}
	for i, item := range batch.Items {
		if item.Status < http.StatusBadRequest {
			accepted = append(accepted, events[i])
		}
	}
	return json.Marshal(accepted)
}
