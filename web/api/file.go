package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/download"
)

// UploadPath is the one route that reads its body as it arrives. It is safe to repeat, and ignores an idempotency key.
const UploadPath = prefix + "/files"

type (
	uploadRequest struct {
		Name        string `query:"name" required:"true" doc:"The file's name, such as scan.pdf."`
		ContentType string `header:"Content-Type" hidden:"true"`

		size    int64
		content io.Reader
	}
	fileRequest struct {
		CaseID string `path:"case"`
		FileID string `path:"file"`
	}
)

// Resolve implements [huma.Resolver], which is how a handler gets at a body that has not been read.
func (in *uploadRequest) Resolve(hc huma.Context) []error {
	r := humaecho.UnwrapV4(hc).Request()
	in.size = r.ContentLength
	in.content = r.Body
	return nil
}

func (a *api) fileRoutes() {
	handle(a, route{id: "uploadFile", path: "POST /files", need: accounts.DoTasks, status: http.StatusCreated,
		summary: "Store a file of up to 50 MB. The answer, or its id, is the value of a file field"},
		func(ctx context.Context, actor accounts.Actor, in *uploadRequest) (versioning.Attachment, error) {
			if boundaryOf(in.ContentType) != "" {
				return versioning.Attachment{}, problem.New(problem.UnsupportedMediaType,
					"Send the file's bytes as the body, and not in a form. With curl, that is --data-binary @FILE.")
			}
			upload := files.Upload{Name: in.Name, MediaType: in.ContentType, Size: in.size, Content: in.content}
			return a.Files.Upload(ctx, actor, upload)
		})
	handle(a, route{id: "downloadFile", path: "GET /cases/{case}/files/{file}", need: anyRole,
		summary: "Download a file of the case. A worker gets only those of their tasks"},
		func(ctx context.Context, actor accounts.Actor, in *fileRequest) (func(huma.Context), error) {
			file, err := a.Cases.File(ctx, actor, in.CaseID, in.FileID)
			return func(hc huma.Context) {
				download.Send(ctx, humaecho.UnwrapV4(hc).Response(), a.Logger, file, false)
			}, err
		})

	anyBytes := map[string]*huma.MediaType{"*/*": {Schema: rawBytes()}}
	a.operation(http.MethodPost, "/files").RequestBody = &huma.RequestBody{
		Description: "Its Content-Type is the file's media type. Without one, the content decides.", Required: true, Content: anyBytes,
	}
	a.operation(http.MethodGet, "/cases/{case}/files/{file}").Responses["200"].Content = anyBytes
}
