package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

type (
	importRequest struct {
		ContentType string `header:"Content-Type" hidden:"true"`
		RawBody     []byte `contentType:"application/xml"`

		Stored definitions.OverlayChoice `query:"stored_overlay" enum:"keep,drop" doc:"If it is another process's."`
	}
	overlayRequest struct {
		Key string `path:"key"`
	}
	setOverlayRequest struct {
		Key      string `path:"key"`
		Revision int    `query:"revision" minimum:"0" doc:"If given, the stored overlay must still have it."`
		RawBody  []byte `contentType:"application/yaml"`
	}
)

func (a *api) importRoutes() {
	handle(a, route{id: "importDefinitions", path: "POST /definitions/import", need: accounts.Administer,
		summary: "Store each process of a BPMN 2.0 file as the latest version of its definition"},
		func(ctx context.Context, actor accounts.Actor, in *importRequest) (definitions.Imported, error) {
			file, overlay, err := in.parts()
			if err != nil {
				return definitions.Imported{}, err
			}
			return a.Definitions.ImportOn(ctx, actor, file, overlay, definitions.Terms{StoredOverlay: in.Stored})
		})
	handle(a, route{id: "getOverlay", path: "GET /definitions/{key}/overlay", need: accounts.Administer,
		summary: "Get an imported definition's overlay, and the reads and writes seen in its cases"},
		func(ctx context.Context, actor accounts.Actor, in *overlayRequest) (definitions.OverlayState, error) {
			return a.Definitions.Overlay(ctx, actor, in.Key)
		})
	handle(a, route{id: "setOverlay", path: "PUT /definitions/{key}/overlay", need: accounts.Administer,
		summary: "Replace an imported definition's overlay, and apply it"},
		func(ctx context.Context, actor accounts.Actor, in *setOverlayRequest) (definitions.DefinitionVersion, error) {
			return a.Definitions.SetOverlay(ctx, actor, in.Key, in.RawBody, in.Revision)
		})

	takeAnyType(a.operation(http.MethodPut, "/definitions/{key}/overlay"))
	importing := a.operation(http.MethodPost, "/definitions/import")
	takeAnyType(importing)
	importing.RequestBody.Content["multipart/form-data"] = &huma.MediaType{Schema: &huma.Schema{
		Type: huma.TypeObject, Required: []string{"file"},
		Properties: map[string]*huma.Schema{"file": rawBytes(), "overlay": rawBytes()},
	}}
}

// parts returns the file and any overlay. The file is the one part that is not named overlay.
func (in *importRequest) parts() (file, overlay []byte, err error) {
	boundary := boundaryOf(in.ContentType)
	if boundary == "" || bpmn.IsXML(in.RawBody) {
		return bytes.Clone(in.RawBody), nil, nil
	}
	for form := multipart.NewReader(bytes.NewReader(in.RawBody), boundary); ; {
		part, err := form.NextPart()
		if errors.Is(err, io.EOF) && file != nil {
			return file, overlay, nil
		}
		var content []byte
		if err == nil {
			content, err = io.ReadAll(part)
		}
		switch {
		case err != nil:
			return nil, nil, problem.New(problem.BadRequest, "The form cannot be read, or has no part named file.")
		case part.FormName() == "overlay" && overlay == nil:
			overlay = content
		case file == nil:
			file = content
		default:
			return nil, nil, problem.New(problem.InvalidRequest, "The form has more than a file and an overlay: %.80q.", part.FormName())
		}
	}
}

// boundaryOf returns what separates the parts of a multipart form, or "" for any other body.
func boundaryOf(contentType string) string {
	if kind, params, err := mime.ParseMediaType(contentType); err == nil && kind == "multipart/form-data" {
		return params["boundary"]
	}
	return ""
}
