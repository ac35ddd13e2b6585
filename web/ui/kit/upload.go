package kit

import (
	"errors"
	"io"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

var errUnreadableForm = problem.New(problem.BadRequest, "the form could not be read")

// parseForm reads a posted form, with any files in it. It does nothing the second time.
func parseForm(r *http.Request) error {
	const inMemory = 16 << 20 // more than a request may hold, so nothing goes to disk
	if r.MultipartForm != nil {
		return nil
	}
	errPlain := r.ParseForm()
	errParts := r.ParseMultipartForm(inMemory) //nolint:gosec // the server bounds every body
	if errPlain != nil || (errParts != nil && !errors.Is(errParts, http.ErrNotMultipart)) {
		return errUnreadableForm
	}
	settleFiles(r.PostForm)
	settleGrids(r.PostForm)
	return nil
}

// Uploaded returns the content of a file of the posted form, or nil if none was chosen.
func Uploaded(c echo.Context, name string) ([]byte, error) {
	file, _, err := c.Request().FormFile(name)
	if errors.Is(err, http.ErrMissingFile) || errors.Is(err, http.ErrNotMultipart) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	return content, errors.Join(err, file.Close())
}
