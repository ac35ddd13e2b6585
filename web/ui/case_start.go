package ui

import (
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// newCase is a version of a process, about to be started.
type newCase struct {
	subject
	editor editor
}

func (h *handler) loadNewCase(c echo.Context, f form) (newCase, error) {
	p, version, err := h.catalog.Process(c.Request().Context(), f.Get("definition"), number(f.Get("version")))
	if err != nil {
		return newCase{}, err
	}
	s := subject{cases.Ref{Definition: f.Get("definition"), DefinitionVersion: version}, p}
	return newCase{s, editor{fields: s.storedFields(nil)}}, nil
}

// isWritten reports whether a task will fill in the field, so that it needs no start value.
func (n newCase) isWritten(f versioning.Field) bool {
	return slices.ContainsFunc(n.Process.Definition().Activities, func(a process.Activity) bool {
		return slices.Contains(a.Writes, f.Key)
	})
}

func (h *handler) showNewCase(c echo.Context) error {
	f := queried(c)
	if f.Get("definition") == "" {
		processes, err := h.processOptions(c)
		if err != nil {
			return err
		}
		if len(processes) != 1 {
			return show(c, chooseProcessPage(processes))
		}
		f.Set("definition", processes[0].Value)
	}
	n, err := h.loadNewCase(c, f)
	if err != nil {
		return err
	}
	return show(c, newCasePage(n, form{}))
}

func (h *handler) startCase(c echo.Context) error {
	f := posted(c)
	n, err := h.loadNewCase(c, f)
	if err != nil {
		return err
	}
	fields, err := n.editor.input(f)
	if err != nil {
		return refuse(c, err, func(f form) templ.Component { return newCasePage(n, f) })
	}
	started, err := h.cases.StartCase(c.Request().Context(), actor(c), cases.NewCase{
		Definition: n.Ref.Definition, DefinitionVersion: n.DefinitionVersion, Key: strings.TrimSpace(f.Get("key")), Fields: fields,
	})
	if err != nil {
		// The document may have a field named key, which is not to blame for the case's own.
		invalid := n.editor.only(func(fd versioning.Field) bool { _, err := fd.Decode(fields[fd.Key]); return err != nil })
		return refuse(c, invalid.blame(err), func(f form) templ.Component { return newCasePage(n, f) })
	}
	n.Ref = refOf(started.CaseSummary)
	flash(c, "Started the case %s.", n.caseName())
	if actor(c).May(accounts.ReadCases) {
		return redirect(c, n.path())
	}
	return redirect(c, "/tasks")
}
