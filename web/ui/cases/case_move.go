package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/document"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// move is a case, and the version that it might go to.
type move struct {
	caseview.Subject
	to          caseview.Subject
	latest      int
	differences []process.Difference
}

func isMovable(state cases.Case) bool { return isOpenToPlans(state) && state.Driver != casefile.Engine }

// loadMove takes the latest version unless the request names one, or the one before for a case that is on the latest.
func (h *handler) loadMove(c echo.Context) (m move, err error) {
	if m.Subject, _, err = h.load.Case(c, kit.Param(c, "case")); err != nil {
		return m, err
	}
	if _, m.latest, err = h.catalog.Process(c.Request().Context(), m.Ref.Definition, 0); err != nil {
		return m, err
	}
	version := m.latest
	if m.DefinitionVersion == m.latest {
		version = max(1, m.latest-1)
	}
	if m.to, err = h.load.InVersion(c, m.Subject, cmp.Or(max(0, kit.Number(c.QueryParam("version"))), version)); err != nil {
		return m, err
	}
	m.differences = process.Compare(m.Process, m.to.Process)
	return m, nil
}

func (h *handler) showMove(c echo.Context) error {
	m, err := h.loadMove(c)
	if err != nil {
		return err
	}
	return kit.Show(c, movePage(m, kit.Form{}))
}

func (h *handler) proposeMove(c echo.Context) error {
	m, err := h.loadMove(c)
	if err != nil {
		return err
	}
	f := kit.Posted(c)
	page := func(f kit.Form) templ.Component { return movePage(m, f) }
	req := cases.PlanRequest{DefinitionVersion: m.to.DefinitionVersion, Rename: map[string]string{}, Redo: f.Values["redo"]}
	for _, d := range m.renamable() {
		if heir := f.Get(renameControl(d)); heir != "" {
			req.Rename[d.Key] = heir
		}
	}
	if req.Fields, err = m.editor().Input(f); err != nil {
		return kit.Refuse(c, err, page)
	}
	plan, err := h.cases.ProposeMove(c.Request().Context(), kit.Actor(c), m.Case, strings.TrimSpace(f.Get("reason")), req)
	if err != nil {
		return kit.Refuse(c, kit.RenameCauses(err, m.controlOf), page)
	}
	return kit.Redirect(c, m.PathTo("plans", *plan.ID))
}

func (m move) controlOf(key string) string {
	if control := m.editor().ControlOf(key); control != "" || key != "reason" {
		return control
	}
	return key
}

func (m move) pathTo(version int) string { return fmt.Sprintf("%s/move?version=%d", m.Path(), version) }

// otherVersions are the latest few, but for the case's own and the one that is shown.
func (m move) otherVersions() (versions []int) {
	const offered = 10
	for v := m.latest; v > 0 && len(versions) < offered; v-- {
		if v != m.DefinitionVersion && v != m.to.DefinitionVersion {
			versions = append(versions, v)
		}
	}
	return versions
}

func (m move) renamable() []process.Difference {
	return kit.Where(m.differences, func(d process.Difference) bool { return len(d.Heirs) > 0 })
}

func renameControl(d process.Difference) string { return "rename." + string(d.Part) + "." + d.Key }

// renameField names the likely answer, but leaves it to be chosen.
func renameField(d process.Difference) kit.Field {
	fd := kit.Field{Name: renameControl(d), Label: fmt.Sprintf("The %s “%s”", d.Part, d.Title)}
	if i := slices.IndexFunc(d.Heirs, func(heir process.Heir) bool { return heir.IsLikely }); i >= 0 {
		fd.Help = "It looks like " + heirName(d.Heirs[i]) + ". Choose that if it is the same."
	}
	return fd
}

func renameOptions(d process.Difference) []kit.Option {
	options := []kit.Option{{Label: "is gone"}}
	for _, heir := range d.Heirs {
		options = append(options, kit.Option{Value: heir.Key, Label: "is now " + heirName(heir)})
	}
	return options
}

func heirName(heir process.Heir) string {
	if heir.Title == heir.Key {
		return "“" + heir.Key + "”"
	}
	return "“" + heir.Title + "” (" + heir.Key + ")"
}

func (m move) redoOptions() (options []kit.Option) {
	for _, a := range m.to.Process.Definition().Activities {
		options = append(options, kit.Option{Value: a.Key, Label: a.Title()})
	}
	return options
}

// editor has the plain fields that may need a start value: those that have changed, and new ones that nothing writes.
func (m move) editor() document.Editor {
	var keys []string
	written := m.to.WrittenFields()
	for _, d := range m.differences {
		if d.Part != process.FieldPart || d.IsGone {
			continue
		}
		isNarrowed := slices.ContainsFunc(d.Settings, func(s process.Setting) bool { return s.Key == "type" || s.Key == "options" })
		fd := m.to.Field(d.Key)
		if isNarrowed && (!d.IsNew || !written[d.Key]) && !fd.IsDerived() && fd.Type != versioning.Table && fd.Type != versioning.File {
			keys = append(keys, d.Key)
		}
	}
	e := m.to.EditorFor(keys, nil)
	e.Formulas = nil
	return e
}
