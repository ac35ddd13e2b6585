package cases

import (
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// newCase is a version of a process, about to be started.
type newCase struct {
	caseview.Subject
	// editor has the fields that the visitor may give.
	editor document.Editor
	// written are the fields that a task or a rule will fill in, so that they need no start value.
	written map[string]bool
}

func newCasePath(definition string) string {
	return "/cases/new?definition=" + url.QueryEscape(definition)
}

func (h *handler) loadNewCase(c echo.Context, key string, version int) (newCase, error) {
	p, version, err := h.catalog.Process(c.Request().Context(), key, version)
	if err != nil {
		return newCase{}, err
	}
	s := caseview.Subject{Ref: cases.Ref{Definition: key, DefinitionVersion: version}, Process: p}
	e := s.EditorFor(cases.StartFields(p, kit.Actor(c)), nil)
	e = e.Only(func(f versioning.Field) bool { return !slices.Contains(e.Locked, f.RowsKey()) }) // no rows, so no cells
	e.Formulas.At = "/cases/new/worked-out?definition=" + url.QueryEscape(key)
	return newCase{s, e, p.WrittenFields()}, definitions.RefuseEngineOnly(p)
}

func (n newCase) isWritten(f versioning.Field) bool {
	return n.written[f.Key] || n.written[f.RowsKey()]
}

// hasGrid reports whether the form has a table, whose totals it then shows.
func (n newCase) hasGrid() bool {
	return slices.ContainsFunc(n.editor.Fields, func(f versioning.Field) bool { return f.Type == versioning.Table })
}

func (h *handler) workOutNewCase(c echo.Context) error {
	n, err := h.loadNewCase(c, c.QueryParam("definition"), kit.Number(kit.Posted(c).Get("version")))
	if err != nil {
		return err
	}
	return n.editor.SendWorkedOut(c)
}

func (h *handler) showNewCase(c echo.Context) error {
	key := c.QueryParam("definition")
	if key == "" {
		all, err := h.load.Processes(c)
		if err != nil {
			return err
		}
		runnable := kit.Where(all, func(choice caseview.ProcessChoice) bool {
			return definitions.RefuseEngineOnly(choice.Process) == nil
		})
		if len(runnable) != 1 {
			return kit.Show(c, chooseProcessPage(runnable, len(all)-len(runnable)))
		}
		key = runnable[0].Value
	}
	n, err := h.loadNewCase(c, key, kit.Number(c.QueryParam("version")))
	if err != nil {
		return err
	}
	return kit.Show(c, newCasePage(n, kit.Form{}))
}

func (h *handler) startCase(c echo.Context) error {
	f := kit.Posted(c)
	n, err := h.loadNewCase(c, c.FormValue("definition"), kit.Number(f.Get("version")))
	if err != nil {
		return err
	}
	page := func(f kit.Form) templ.Component { return newCasePage(n, f) }
	if n.editor.Press(f) {
		return kit.Refuse(c, kit.ErrUnfinished, page)
	}
	// Every field is read, so that one which the visitor has lost the right to give is refused and not dropped.
	fields, err := document.Editor{Fields: n.StoredFields()}.Input(f)
	if err != nil {
		return kit.Refuse(c, err, page)
	}
	started, err := h.cases.StartCase(c.Request().Context(), kit.Actor(c), cases.NewCase{
		Definition: n.Ref.Definition, DefinitionVersion: n.DefinitionVersion,
		Key: strings.TrimSpace(f.Get("key")), Fields: fields,
	})
	if err != nil {
		return kit.Refuse(c, n.blame(err, fields), page)
	}
	n.Ref = caseview.RefOf(started.CaseSummary)
	kit.Flash(c, "Started the case %s.", n.CaseName())
	if kit.Actor(c).May(accounts.ReadCases) {
		return kit.Redirect(c, n.Path())
	}
	return kit.Redirect(c, "/tasks")
}

// blame points the causes of a refusal at their controls, where the form has them.
// The document may have a field named key, which is not to blame for the case's own.
func (n newCase) blame(err error, given casefile.Input) error {
	_, keyErr := n.Field("key").Decode(given["key"])
	isKeyFieldAtFault := given["key"] != nil && (keyErr != nil || problem.Is(err, problem.NotWritable))
	return kit.RenameCauses(err, func(key string) string {
		if key == "key" && !isKeyFieldAtFault {
			return key
		}
		return n.editor.ControlOf(key)
	})
}
