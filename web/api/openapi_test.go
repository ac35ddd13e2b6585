package api_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/web"
)

func unchecked(t *testing.T) http.Handler {
	return web.New(serve(t, store.Config{DataDir: t.TempDir()}, &atomic.Int64{}).Config)
}

func TestTheOpenAPIFilesAreValid(t *testing.T) {
	server := unchecked(t)
	for _, name := range []string{"openapi.json", "openapi-3.0.json"} {
		if err := openAPIFile(t, server, name).Validate(t.Context()); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnswersMayGainKeysAndRequestsMayNot(t *testing.T) {
	// closed names the objects in some content that take no keys but their own.
	closed := func(content openapi3.Content) (names []string) {
		for _, media := range content {
			if media.Schema == nil {
				continue
			}
			if err := media.Schema.WalkSubtree(func(where string, s *openapi3.SchemaRef) error {
				if has := s.Value.AdditionalProperties.Has; has != nil && !*has {
					names = append(names, where)
				}
				return nil
			}); err != nil {
				t.Fatal(err)
			}
		}
		return names
	}
	file := openAPIFile(t, unchecked(t), "openapi.json")
	for _, item := range file.Paths.Map() {
		for _, op := range item.Operations() {
			for status, answer := range op.Responses.Map() {
				if names := closed(answer.Value.Content); names != nil {
					t.Errorf("the %s of %s is closed at %q", status, op.OperationID, names)
				}
			}
			if body := op.RequestBody; body != nil && body.Value.Content["application/json"] != nil && closed(body.Value.Content) == nil {
				t.Errorf("the request of %s is open", op.OperationID)
			}
		}
	}
	each(t, func(_ *testing.T, admin client) { // with the schemas that answers echo
		admin.refused("422 invalid_request", "POST /batches", `{"remedy": "retry", "incidents": {"cod": "x"}}`)
		admin.refused("422 invalid_request", "POST "+admin.halted(shop, "down")+"/incidents/1/plans", `{"remedy": "retry", "kep": [1]}`)
	})
}

func TestTrafficThatIsNotDescribedIsFound(t *testing.T) {
	const (
		event = `{"specversion": "1.0", "id": "1", "source": "s", "type": "t", "subject": "k"}`
		taken = `{"case": "c"}`
	)
	described := descriptionOf(t, unchecked(t))
	for _, test := range []struct {
		path, asked    string
		status         int
		answered, want string
	}{
		{"/events", event, 202, taken, ""},
		{"/event", event, 200, taken, "no matching operation"},
		{"/events", event, 201, taken, "Content-Type has unexpected value"},
		{"/events", event, 202, `{"case": "c", "new": 1}`, "new"},
		{"/events", event, 202, `{"case": "c", "action": "rest"}`, "action"},
		{"/events", `{"id": "1"}`, 200, taken, "request body"},
		{"/events", "[5]", 200, `{"items": [{"status": 200, "case": "c"}]}`, "request body"},
	} {
		x := &exchange{ResponseWriter: httptest.NewRecorder(), status: test.status}
		x.request = httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/api/v1"+test.path, nil)
		x.Header().Set("Content-Type", "application/json")
		x.asked.WriteString(test.asked)
		x.answered.WriteString(test.answered)
		if err := described.check(x); (err == nil) != (test.want == "") || (err != nil && !strings.Contains(err.Error(), test.want)) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}
