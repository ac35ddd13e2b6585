// Package api is Backstitch's JSON API. It only translates: every route calls
// one method of a service, and answers with what that returns.
package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/intake"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const prefix = "/api/v1"

// Config is what the API is made of.
type Config struct {
	*app.Services
	Logger *slog.Logger
}

type api struct {
	Config
	huma huma.API
}

// Mount adds the API and its OpenAPI description to e.
func Mount(e *echo.Echo, cfg Config) {
	a := &api{Config: cfg, huma: humaecho.NewV4(e, humaConfig())}
	a.huma.UseMiddleware(a.admit)
	a.definitionRoutes()
	a.importRoutes()
	a.caseRoutes()
	a.executionRoutes()
	a.incidentRoutes()
	a.planRoutes()
	a.historyRoutes()
	a.fileRoutes()
	a.batchRoutes()
	a.eventRoutes()
	a.ruleRoutes()
	a.resourceRoutes()
	a.webhookRoutes()
	a.describeTolerance()
}

func humaConfig() huma.Config {
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[versioning.Value](), reflect.TypeFor[anyValue]())
	schemas.RegisterTypeAlias(reflect.TypeFor[json.Number](), reflect.TypeFor[float64]())
	format := huma.Format{Marshal: marshal, Unmarshal: unmarshal}
	return huma.Config{
		OpenAPI: &huma.OpenAPI{
			OpenAPI: "3.1.0",
			Info: &huma.Info{
				Title: "Backstitch", Version: "1",
				Description: "Runs business processes, and recovers them by redoing only the work that a bad value affected.",
			},
			Components: &huma.Components{
				Schemas:         schemas,
				SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
			},
			Security: []map[string][]string{{"token": {}}},
		},
		OpenAPIPath:                  prefix + "/openapi",
		Formats:                      map[string]huma.Format{jsonType: format, "json": format},
		DefaultFormat:                jsonType,
		RejectUnknownQueryParameters: true, // a misspelt filter must not quietly match everything
	}
}

func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch t {
	case reflect.TypeFor[failure]():
		return "Problem"
	case reflect.TypeFor[intake.Answer]():
		return "HookAnswer" // clients are generated with this name
	}
	if item, paged := strings.CutPrefix(name, "Page"); paged {
		return item + "Page"
	}
	return name
}

func marshal(w io.Writer, v any) error { return json.NewEncoder(w).Encode(v) }

func unmarshal(data []byte, v any) error { return decode(data, v, false) }

// decode keeps numbers as text, so that none passes through a float, and
// refuses the bytes that encoding/json would silently replace.
func decode(data []byte, v any, knownKeysOnly bool) error {
	if !utf8.Valid(data) {
		return errors.New("it is not valid UTF-8")
	}
	if err := checkWidth(data); err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\uFEFF"))))
	if decoder.UseNumber(); knownKeysOnly {
		decoder.DisallowUnknownFields()
	}
	if err := decoder.Decode(v); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("there is more after the first value")
	}
	return nil
}
