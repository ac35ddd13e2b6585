// Package problems turns errors into RFC 9457 problem documents. It is the one
// place that decides what a client learns about an error.
package problems

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// ContentType is the media type of a [Document].
const ContentType = "application/problem+json"

// Document is the body of every API answer that is not a success.
type Document struct {
	Type   string          `json:"type"`
	Title  string          `json:"title"`
	Status int             `json:"status"`
	Detail string          `json:"detail"`
	Code   problem.Code    `json:"code"`
	Errors []problem.Cause `json:"errors,omitempty"`
}

// From describes err. Of an error that is no refusal it gives only the kind, and
// none of the text, which may hold another caller's data.
func From(err error) *Document {
	refusal := asRefusal(err)
	status := refusal.Code.Status()
	return &Document{
		Type:   "about:blank",
		Title:  http.StatusText(status),
		Status: status,
		Detail: refusal.Message,
		Code:   refusal.Code,
		Errors: refusal.Causes,
	}
}

// Explain returns what to tell the client about the error that ends its request.
// It logs the server's own faults, with the attributes that say where they happened.
func Explain(ctx context.Context, log *slog.Logger, err error, where ...any) *problem.Error {
	refusal := asRefusal(err)
	if problem.From(err) != nil || refusal.Code.Status() < http.StatusInternalServerError {
		return refusal
	}
	if ctx.Err() != nil {
		refusal = ErrTooSlow
		if !errors.Is(context.Cause(ctx), ErrTooSlow) {
			return refusal // the client has left
		}
	}
	log.ErrorContext(ctx, "request failed", append(where, "code", refusal.Code, "error", err)...)
	return refusal
}

const outcomeUnknown = "A change was stored whole or not at all: look, or send it again with the same Idempotency-Key or event id."

// ErrTooSlow is the cause with which a request's context ends when its time is up.
var ErrTooSlow = problem.New(problem.Unavailable, "The server did not finish in time. "+outcomeUnknown)

func asRefusal(err error) *problem.Error {
	if refusal := problem.From(err); refusal != nil {
		return refusal
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return problem.New(problem.NotFound, "there is nothing at this address")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return problem.New(problem.MethodNotAllowed, "this address does not accept that method")
	case store.IsFull(err):
		return problem.New(problem.StorageFull, "The database's disk is full, so the change was not stored. Try again once there is room.")
	case store.IsDown(err):
		return problem.New(problem.Unavailable, "The database is not available. "+outcomeUnknown)
	default:
		return problem.New(problem.Internal, "the server failed; the cause is in its log")
	}
}

// Write sends the document as the whole response.
func Write(w http.ResponseWriter, doc *Document) error {
	w.Header().Set("Content-Type", ContentType)
	if doc.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.WriteHeader(doc.Status)
	return json.NewEncoder(w).Encode(doc)
}
