package web

import (
	"bytes"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

func ask(t *testing.T, h http.Handler, method, target string, body io.Reader) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	h.ServeHTTP(answer, httptest.NewRequestWithContext(t.Context(), method, target, body))
	return answer
}

func TestAPIErrorsAreProblems(t *testing.T) {
	s := storetest.Open(t, store.Config{DataDir: t.TempDir()})
	var log bytes.Buffer
	e := New(Config{Store: s, Services: app.New(s, app.Config{}), Logger: slog.New(slog.NewTextHandler(&log, nil))}).(*echo.Echo)
	e.GET("/api/panic/:value", func(c echo.Context) error { panic(c.Param("value")) })
	e.POST("/api/read", func(c echo.Context) error {
		_, err := io.Copy(io.Discard, c.Request().Body)
		return err
	})
	huge := strings.Repeat("x", maxBody+1)

	for _, test := range []struct {
		method, target string
		body           io.Reader
		want           problem.Code
	}{
		{"GET", "/api/nowhere", nil, problem.NotFound},
		{"GET", "/api/read", nil, problem.MethodNotAllowed},
		{"GET", "/api/a%00", nil, problem.BadRequest},
		{"GET", "/api/a?key=%ff", nil, problem.BadRequest},
		{"GET", "/api/a?key=%", nil, problem.BadRequest},
		{"POST", "/api/read", strings.NewReader(huge), problem.TooLarge},
		{"POST", "/api/read", io.MultiReader(strings.NewReader(huge)), problem.TooLarge}, // of unknown length
		{"GET", "/api/panic/confidential", nil, problem.Internal},
	} {
		answer := ask(t, e, test.method, test.target, test.body)
		var doc problems.Document
		if err := json.Unmarshal(answer.Body.Bytes(), &doc); err != nil || doc.Code != test.want ||
			answer.Code != test.want.Status() || answer.Header().Get("Content-Type") != problems.ContentType {
			t.Errorf("%s %s: %d %s", test.method, test.target, answer.Code, answer.Body)
		}
	}
	if !strings.Contains(log.String(), "/api/panic/:value") || strings.Contains(log.String(), "confidential") {
		t.Errorf("the log should have the route and not the value: %s", &log)
	}
}

func TestReadinessFollowsTheStore(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s := storetest.Open(t, cfg)
		h := New(Config{Store: s, Services: app.New(s, app.Config{}), Logger: slog.New(slog.DiscardHandler)})
		expect := func(path string, status int) {
			t.Helper()
			if answer := ask(t, h, "GET", path, nil); answer.Code != status {
				t.Errorf("%s: got %d, want %d", path, answer.Code, status)
			}
		}
		expect("/readyz", http.StatusOK)
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		expect("/readyz", http.StatusServiceUnavailable)
		expect("/healthz", http.StatusOK)
	})
}
