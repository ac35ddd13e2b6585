package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

// failure is a problem document as huma sends it.
type failure struct{ problems.Document }

func (f *failure) Error() string           { return f.Detail }
func (f *failure) GetStatus() int          { return f.Status }
func (*failure) ContentType(string) string { return problems.ContentType }

func (a *api) failure(ctx context.Context, operation string, err error) error {
	if answer, replayed := errors.AsType[replay](err); replayed {
		return answer
	}
	return &failure{*problems.From(problems.Explain(ctx, a.Logger, err, "operation", operation))}
}

var errTooDeep = problem.New(problem.LimitExceeded, "The request is over the limit of 64 levels of nesting.")

// Huma makes its own refusals through this variable and no other way.
func init() { huma.NewError = malformed } //nolint:gochecknoinits // see above

// malformed describes a request that huma could not read. It never echoes a value.
func malformed(status int, message string, errs ...error) huma.StatusError {
	refusal := problem.New(problem.InvalidRequest, "%s", message)
	var sentences []string
	for _, err := range errs[:min(len(errs), 20)] {
		if detail, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			_, field, _ := strings.Cut(detail.Location, ".")
			refusal.Causes = append(refusal.Causes, problem.Cause{Field: field, Message: detail.Message})
			sentences = append(sentences, detail.Location+": "+detail.Message)
		}
	}
	if len(sentences) > 0 {
		refusal.Message = strings.Join(sentences, "; ")
	}
	switch {
	case strings.Contains(refusal.Message, errTooWide.Message):
		refusal = errTooWide
	case strings.Contains(refusal.Message, "exceeded max depth"):
		refusal = errTooDeep
	case status == http.StatusUnsupportedMediaType:
		refusal = problem.New(problem.UnsupportedMediaType, "Send the body as application/json.")
	case status != http.StatusUnprocessableEntity:
		refusal.Code = problem.BadRequest
	}
	return &failure{*problems.From(refusal)}
}
