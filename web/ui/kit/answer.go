package kit

import (
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// answer is what a form's action sent back, as it is kept for a repeat.
type answer struct {
	// Actor is the id of whoever sent the form.
	Actor  string
	Status int
	Header http.Header
	Body   []byte
}

// record runs an action, and returns its answer beside its error. An error that is no refusal has the status 500.
func record(c echo.Context, action echo.HandlerFunc) (answer, error) {
	response := c.Response()
	copier := &bodyCopier{ResponseWriter: response.Writer}
	response.Writer = copier
	defer func() { response.Writer = copier.ResponseWriter }()

	given := answer{Actor: Actor(c).ID, Status: http.StatusInternalServerError}
	err := action(c)
	if refusal := problem.From(err); refusal != nil {
		given.Status = refusal.Code.Status()
	}
	if response.Committed {
		given.Status = response.Status
		given.Body = copier.body
		given.Header = http.Header{}
		for _, name := range []string{echo.HeaderContentType, echo.HeaderLocation, echo.HeaderSetCookie} {
			given.Header[name] = response.Header().Values(name)
		}
	}
	return given, err
}

// bodyCopier keeps all that is written, also if the browser has stopped listening.
type bodyCopier struct {
	http.ResponseWriter
	body []byte
}

func (w *bodyCopier) Write(part []byte) (int, error) {
	w.body = append(w.body, part...)
	return w.ResponseWriter.Write(part)
}

func (a answer) changedNothing() bool { return a.Status >= http.StatusBadRequest && !a.isUnknown() }

// isUnknown reports whether the action failed in a way that may have left its change stored.
func (a answer) isUnknown() bool { return a.Status >= http.StatusInternalServerError }

func (a answer) send(c echo.Context) error {
	for name, values := range a.Header {
		for _, value := range values {
			c.Response().Header().Add(name, value)
		}
	}
	c.Response().WriteHeader(a.Status)
	_, err := c.Response().Write(a.Body)
	return err
}

// afterwards is the context for a little work that must follow a request, even one that has run out of time.
func afterwards(c echo.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(c.Request().Context()), 5*time.Second)
}
