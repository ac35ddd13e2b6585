package definitions

import (
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (*handler) showImport(c echo.Context) error { return kit.Show(c, importPage(kit.Form{})) }

// importFile answers with the result and no redirect, since sending the same file again changes nothing.
func (h *handler) importFile(c echo.Context) error {
	file, errFile := postedFile(c, "file")
	overlay, errOverlay := postedFile(c, "overlay")
	if err := errors.Join(errFile, errOverlay); err != nil {
		return err
	}
	if len(file) == 0 {
		return kit.Refuse(c, problem.InField(problem.InvalidRequest, "file", "choose a BPMN file that is not empty"), importPage)
	}
	imported, err := h.definitions.ImportOn(c.Request().Context(), kit.Actor(c), file, overlay, postedTerms(c))
	if refusal, asks := errors.AsType[*definitions.ReplaceError](err); asks {
		return askToReplace(c, refusal, map[string][]byte{"file": file, "overlay": overlay})
	}
	if err != nil {
		return kit.Refuse(c, withLines(err), importPage)
	}
	return kit.Show(c, importedPage(imported.Items))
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
	isKnown := func(a process.Activity) bool {
		return a.Reads != nil && a.Writes != nil && !a.ReadsMore && !a.WritesMore
	}
	tasks, events := kit.Where(def.Activities, isTask), kit.Where(def.Activities, isEvent)
	summary := fmt.Sprintf("Activities with known reads and writes: %d of %d.", len(kit.Where(tasks, isKnown)), len(tasks))
	if len(events) > 0 {
		summary += fmt.Sprintf(" Events: %d of %d.", len(kit.Where(events, isKnown)), len(events))
	}
	return summary + " A recovery redoes more for the others."
}
