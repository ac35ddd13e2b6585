package cases

import (
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// newCase is a version of a process, about to be started.
type newCase struct {
	caseview.Subject
	editor document.Editor
}

func (h *handler) loadNewCase(c echo.Context, f kit.Form) (newCase, error) {
	p, version, err := h.catalog.Process(c.Request().Context(), f.Get("definition"), kit.Number(f.Get("version")))
	if err != nil {
		return newCase{}, err
	}
	s := caseview.Subject{Ref: cases.Ref{Definition: f.Get("definition"), DefinitionVersion: version}, Process: p}
	return newCase{s, document.Editor{Fields: s.StoredFields(nil)}}, nil
}

// isWritten reports whether a task will fill in the field, so that it needs no start value.
func (n newCase) isWritten(f versioning.Field) bool {
	return slices.ContainsFunc(n.Process.Definition().Activities, func(a process.Activity) bool {
		return slices.Contains(a.Writes, f.Key)
	})
}

func (h *handler) showNewCase(c echo.Context) error {
	f := kit.Queried(c)
	if f.Get("definition") == "" {
		processes, err := h.load.ProcessOptions(c)
		if err != nil {
			return err
		}
		if len(processes) != 1 {
			return kit.Show(c, chooseProcessPage(processes))
		}
		f.Set("definition", processes[0].Value)
	}
	n, err := h.loadNewCase(c, f)
	if err != nil {
		return err
	}
	return kit.Show(c, newCasePage(n, kit.Form{}))
}

func (h *handler) startCase(c echo.Context) error {
	f := kit.Posted(c)
	n, err := h.loadNewCase(c, f)
	if err != nil {
		return err
	}
	fields, err := n.editor.Input(f)
	if err != nil {
		return kit.Refuse(c, err, func(f kit.Form) templ.Component { return newCasePage(n, f) })
	}
	started, err := h.cases.StartCase(c.Request().Context(), kit.Actor(c), cases.NewCase{
		Definition: n.Ref.Definition, DefinitionVersion: n.DefinitionVersion, Key: strings.TrimSpace(f.Get("key")), Fields: fields,
	})
	if err != nil {
		// The document may have a field named key, which is not to blame for the case's own.
		invalid := n.editor.Only(func(fd versioning.Field) bool { _, err := fd.Decode(fields[fd.Key]); return err != nil })
		return kit.Refuse(c, invalid.Blame(err), func(f kit.Form) templ.Component { return newCasePage(n, f) })
	}
	n.Ref = caseview.RefOf(started.CaseSummary)
	kit.Flash(c, "Started the case %s.", n.CaseName())
	if kit.Actor(c).May(accounts.ReadCases) {
		return kit.Redirect(c, n.Path())
	}
	return kit.Redirect(c, "/tasks")
}
