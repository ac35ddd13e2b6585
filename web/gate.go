package web

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/semaphore"

	"github.com/backstitch-bpm/backstitch/internal/metrics"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/api"
	"github.com/backstitch-bpm/backstitch/web/internal/problems"
)

// Limits bound the work that the server takes on. A zero field has its default.
type Limits struct {
	// Requests is how many are worked on at once.
	Requests int
	// BodyBytes is how much of large bodies is in memory at once.
	BodyBytes int64
	// Time is how long a request may take to begin its answer.
	Time time.Duration
}

var errOverloaded = problem.New(problem.Unavailable, "The server has too much to do. Nothing was changed: try again shortly.")

// gate turns away what the server has no room for. Nothing queues, so a refusal is quick.
type gate struct {
	requests, bodyBytes *semaphore.Weighted
	time                time.Duration
	metrics             *metrics.Metrics
}

func newGate(limits Limits, m *metrics.Metrics) *gate {
	return &gate{
		requests:  semaphore.NewWeighted(int64(cmp.Or(limits.Requests, 512))),
		bodyBytes: semaphore.NewWeighted(cmp.Or(limits.BodyBytes, 32<<20)),
		time:      cmp.Or(limits.Time, 2*time.Minute),
		metrics:   m,
	}
}

// admit takes in the whole body first, so that a client that sends slowly holds no request's place.
func (g *gate) admit(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if c.Path() == healthPath || c.Path() == readyPath {
			return next(c)
		}
		if c.Path() == api.UploadPath {
			return stream(c, next)
		}
		held, err := takeBody(c.Request(), g.bodyBytes)
		if held > 0 {
			defer g.bodyBytes.Release(held)
		}
		if err != nil {
			return err
		}
		if !g.requests.TryAcquire(1) {
			return errOverloaded
		}
		defer g.requests.Release(1)
		g.metrics.InFlight.Inc()
		defer g.metrics.InFlight.Dec()
		g.work(c, next)
		return nil
	}
}

// work answers a request within its time. A long download goes on for as long as its client reads.
func (g *gate) work(c echo.Context, handle echo.HandlerFunc) {
	ctx := c.Request().Context()
	if c.Request().Method == http.MethodPost && !isForPrograms(c.Request()) {
		// A browser hangs up on the first request of a double click. The second one needs its answer.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	timer := time.AfterFunc(g.time, func() { cancel(problems.ErrTooSlow) })
	defer timer.Stop()
	c.Response().Before(func() { timer.Stop() })
	c.SetRequest(c.Request().WithContext(ctx))
	if err := handle(c); err != nil {
		c.Error(err)
	}
}
