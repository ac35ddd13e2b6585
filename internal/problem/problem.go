// Package problem is how Backstitch refuses a request: a stable code for
// programs, and a sentence that names the cause for people. Any other error is
// the server's own fault.
package problem

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
)

// Code names a kind of refusal. Codes are part of the API and never change.
type Code string

// The codes, grouped by HTTP status.
const (
	BadRequest Code = "bad_request"

	Unauthenticated Code = "unauthenticated"

	Forbidden          Code = "forbidden"
	SeparationOfDuties Code = "separation_of_duties"
	OwnPlan            Code = "own_plan"

	NotFound Code = "not_found"

	MethodNotAllowed Code = "method_not_allowed"

	RequestTimeout Code = "request_timeout"

	AlreadyExists      Code = "already_exists"
	Changed            Code = "changed"
	NotReady           Code = "not_ready"
	ItemRequired       Code = "item_required"
	NotStarted         Code = "not_started"
	IncidentClosed     Code = "incident_closed"
	PlanStale          Code = "plan_stale"
	PlanBlocked        Code = "plan_blocked"
	PlanClosed         Code = "plan_closed"
	CompensationNotDue Code = "compensation_not_due"
	CaseCancelled      Code = "case_cancelled"
	CaseErased         Code = "case_erased"
	NotFinished        Code = "not_finished"
	ResourceBusy       Code = "resource_busy"
	NotProvisional     Code = "not_provisional"
	EventsMissing      Code = "events_missing"
	WrongDriver        Code = "wrong_driver"

	TooLarge Code = "too_large"

	UnsupportedMediaType Code = "unsupported_media_type"

	InvalidRequest      Code = "invalid_request"
	InvalidDefinition   Code = "invalid_definition"
	InvalidValue        Code = "invalid_value"
	InvalidRemedy       Code = "invalid_remedy"
	NotWritable         Code = "not_writable"
	NotCorrectable      Code = "not_correctable"
	CorrectionOvertaken Code = "correction_overtaken"
	EnsureFailed        Code = "ensure_failed"
	CannotKeep          Code = "cannot_keep"
	EngineOnly          Code = "engine_only"
	LimitExceeded       Code = "limit_exceeded"
	KeyReused           Code = "idempotency_key_reused"

	TooManyRequests Code = "too_many_requests"

	Internal Code = "internal"

	Unavailable Code = "unavailable"

	StorageFull Code = "storage_full"
)

// Status returns the HTTP status that goes with the code.
func (c Code) Status() int {
	switch c {
	case BadRequest:
		return http.StatusBadRequest
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden, SeparationOfDuties, OwnPlan:
		return http.StatusForbidden
	case NotFound:
		return http.StatusNotFound
	case MethodNotAllowed:
		return http.StatusMethodNotAllowed
	case RequestTimeout:
		return http.StatusRequestTimeout
	case AlreadyExists, Changed, NotReady, NotStarted, IncidentClosed, PlanStale, PlanBlocked, PlanClosed,
		CompensationNotDue, CaseCancelled, CaseErased, NotFinished, ResourceBusy, NotProvisional, EventsMissing, WrongDriver:
		return http.StatusConflict
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	case UnsupportedMediaType:
		return http.StatusUnsupportedMediaType
	case TooManyRequests:
		return http.StatusTooManyRequests
	case Internal:
		return http.StatusInternalServerError
	case Unavailable:
		return http.StatusServiceUnavailable
	case StorageFull:
		return http.StatusInsufficientStorage
	default:
		return http.StatusUnprocessableEntity
	}
}

// Error is a refusal. Whatever returns one has changed nothing.
type Error struct {
	Code    Code
	Message string
	// Causes point at the parts of the input that are at fault.
	Causes []Cause
}

// Cause is one fault in the input.
type Cause struct {
	// Field is the document's field, or the request's, that is at fault.
	Field string `json:"field,omitempty"`
	// Line is the line of a definition that is at fault.
	Line int `json:"line,omitempty"`
	// Character is the place in an expression that is at fault, counted from 1.
	Character int    `json:"character,omitempty"`
	Message   string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Add notes one more fault, in a field of the input.
func (e *Error) Add(field, message string) {
	e.Causes = append(e.Causes, Cause{Field: field, Message: message})
	e.Message = strings.TrimSpace(e.Message + " " + message)
}

// OrNil returns the refusal, or nil if no fault has been added to it.
func (e *Error) OrNil() error {
	if len(e.Causes) == 0 {
		return nil
	}
	return e
}

// New returns a refusal with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// InField returns a refusal that is about one field.
func InField(code Code, field, format string, args ...any) *Error {
	e := New(code, format, args...)
	e.Causes = []Cause{{Field: field, Message: e.Message}}
	return e
}

// From returns the refusal in err's chain, or nil if there is none.
func From(err error) *Error {
	refusal, _ := errors.AsType[*Error](err)
	return refusal
}

// Is reports whether err is a refusal with that code.
func Is(err error, code Code) bool {
	refusal := From(err)
	return refusal != nil && refusal.Code == code
}
