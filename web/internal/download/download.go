// Package download sends a file that someone has uploaded, in such a way that it never runs as a page of ours.
package download

import (
	"context"
	"log/slog"
	"mime"
	"net/http"
	"strconv"

	"github.com/backstitch-bpm/backstitch/internal/files"
)

const pdf = "application/pdf"

// IsImage reports whether a media type is of a picture that can hold no script. SVG can.
func IsImage(mediaType string) bool {
	switch mediaType {
	case "image/png", "image/jpeg", "image/gif", "image/webp":
		return true
	}
	return false
}

// IsViewable reports whether a browser may be given a file of that type to show.
func IsViewable(mediaType string) bool { return IsImage(mediaType) || mediaType == pdf }

// Send answers with a file, to be saved or, if that is asked for and safe, to be shown.
//
// A type that is not viewable is sent as plain bytes. Else a script or a style
// sheet that was uploaded would count as our own under the pages' policy.
func Send(ctx context.Context, w http.ResponseWriter, log *slog.Logger, file files.Download, show bool) {
	contentType, disposition := "application/octet-stream", "attachment"
	policy := "sandbox; default-src 'none'; frame-ancestors 'self'"
	if IsViewable(file.MediaType) {
		contentType = file.MediaType
		if show {
			disposition = "inline"
		}
	}
	if show && file.MediaType == pdf { // browsers start no PDF viewer in a sandbox, and give it an origin of its own
		policy = "default-src 'none'; frame-ancestors 'self'"
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Length", strconv.FormatInt(file.Size, 10))
	header.Set("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": file.Name}))
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	if err := file.Copy(ctx, w); err != nil {
		log.WarnContext(ctx, "download cut off", "file", file.ID, "error", err)
		panic(http.ErrAbortHandler) // so that the client cannot take a part for the whole
	}
}
