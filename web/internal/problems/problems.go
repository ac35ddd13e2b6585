// Package problems turns errors into RFC 9457 problem documents. It is the one
// place that decides what a client learns about an error.
package problems

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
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

// From describes err. An error that is no refusal gets the code internal, and
// none of its text, which may hold another caller's data.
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

func asRefusal(err error) *problem.Error {
	if refusal := problem.From(err); refusal != nil {
		return refusal
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return problem.New(problem.TooLarge, "the request is over the limit of %d MB", tooLarge.Limit>>20)
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return problem.New(problem.NotFound, "there is nothing at this address")
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return problem.New(problem.MethodNotAllowed, "this address does not accept that method")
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
