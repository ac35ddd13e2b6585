package web

import (
	"io"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/files"
	"github.com/backstitch-bpm/backstitch/web/ui"
)

const (
	// paceBytes is how much of an upload must arrive within the time that any other body has in all.
	paceBytes = 256 << 10
	// maxSkippedOfFile bounds how much of a refused upload is read and thrown away.
	maxSkippedOfFile = 4 * files.MaxBytes
)

// stream passes on a request whose handler reads the body as it arrives. Like any other
// that is being sent, it holds no request's place. The service bounds how many there are.
func stream(c echo.Context, next echo.HandlerFunc) error {
	r := c.Request()
	whole := r.Body
	pace(c)
	err := next(c)
	// As in refuseUnread and refuseRest. The answer is short, so it has not left yet.
	if r.Header.Get("Expect") == "" && r.ContentLength <= maxSkippedOfFile {
		_, _ = io.CopyN(io.Discard, whole, maxSkippedOfFile)
	}
	return err
}

// storeFormFiles comes before the gate, which then takes in only the text of a form that has files.
func storeFormFiles(pages ui.Config) echo.MiddlewareFunc {
	return func(next echo.HandlerFunc) echo.HandlerFunc {
		return func(c echo.Context) error {
			if !ui.MayAttachFiles(c.Request()) {
				return next(c)
			}
			pace(c)
			if err := pages.StoreFiles(c); err != nil {
				return err
			}
			return next(c)
		}
	}
}

// pace lets a request's body take as long as it needs, provided that it keeps coming.
func pace(c echo.Context) {
	r := c.Request()
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil || server.ReadTimeout == 0 {
		return
	}
	paced := r.WithContext(r.Context()) // the server must still find its own body in the original
	paced.Body = &pacedBody{
		ReadCloser: r.Body, connection: http.NewResponseController(c.Response()), patience: server.ReadTimeout,
	}
	c.SetRequest(paced)
}

type pacedBody struct {
	io.ReadCloser
	connection *http.ResponseController
	patience   time.Duration
	// arrived counts the bytes since the deadline was last moved.
	arrived int
}

func (b *pacedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.arrived += n
	if b.arrived >= paceBytes && err == nil {
		b.arrived = 0
		err = b.connection.SetReadDeadline(time.Now().Add(b.patience))
	}
	return n, err
}
