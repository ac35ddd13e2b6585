package ui

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
)

// mountImport keeps clear of /definitions/import, which is the page of a definition with that key.
func (h *handler) mountImport(admin routes) {
	admin.get("/definitions/import/bpmn", h.showImport)
	admin.with(readUpload).post("/definitions/import/bpmn", h.importFile)
	admin.get("/definitions/:key/overlay", h.showOverlay)
	admin.post("/definitions/:key/overlay", h.saveOverlay)
}

// readUpload parses a form with files, so that checkForm finds its token.
func readUpload(next echo.HandlerFunc) echo.HandlerFunc {
	const inMemory = 16 << 20 // more than a request may hold, so nothing goes to disk
	return func(c echo.Context) error {
		if err := c.Request().ParseMultipartForm(inMemory); err != nil {
			return problem.New(problem.BadRequest, "the form could not be read")
		}
		return next(c)
	}
}

func (*handler) showImport(c echo.Context) error { return show(c, importPage(form{})) }

// importFile answers with the result and no redirect, since sending the same file again changes nothing.
func (h *handler) importFile(c echo.Context) error {
	file, errFile := uploaded(c, "file")
	overlay, errOverlay := uploaded(c, "overlay")
	if err := errors.Join(errFile, errOverlay); err != nil {
		return err
	}
	if len(file) == 0 {
		return refuse(c, problem.InField(problem.InvalidRequest, "file", "choose a BPMN file that is not empty"), importPage)
	}
	imported, err := h.definitions.Import(c.Request().Context(), actor(c), file, overlay)
	if err != nil {
		return refuse(c, withLines(err), importPage)
	}
	return show(c, importedPage(imported.Items))
}

func uploaded(c echo.Context, name string) ([]byte, error) {
	file, _, err := c.Request().FormFile(name)
	if errors.Is(err, http.ErrMissingFile) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(file)
	return content, errors.Join(err, file.Close())
}

// withLines points the causes of a refusal at lines of a file, in place of controls.
func withLines(err error) error {
	refusal := problem.From(err)
	if refusal == nil {
		return err
	}
	lined := *refusal
	lined.Causes = slices.Clone(refusal.Causes)
	for i, cause := range lined.Causes {
		lined.Causes[i] = problem.Cause{Message: fmt.Sprintf("line %d: %s", cause.Line, cause.Message)}
	}
	return &lined
}

func overlayPath(key string) string { return "/definitions/" + url.PathEscape(key) + "/overlay" }

// importSummary says how much of a definition's data flow is known.
func importSummary(def process.Definition) string {
	known := where(def.Activities, func(a process.Activity) bool {
		return a.Reads != nil && a.Writes != nil && !a.ReadsMore && !a.WritesMore
	})
	return fmt.Sprintf("Activities with known reads and writes: %d of %d. A recovery redoes more for the others.", len(known), len(def.Activities))
}
