package definitions

import (
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) loadDefinitions(c echo.Context) (kit.Paged[definitions.DefinitionSummary], error) {
	page, err := h.definitions.List(c.Request().Context(), kit.Actor(c), kit.Paging(c, "after"))
	return kit.Paged[definitions.DefinitionSummary]{Items: page.Items, Pager: kit.PagerOf(c, "after", page.Next)}, err
}

func (h *handler) showDefinitions(c echo.Context) error {
	list, err := h.loadDefinitions(c)
	if err != nil {
		return err
	}
	return kit.Show(c, definitionsPage(list, kit.Form{}))
}

func (h *handler) uploadDefinition(c echo.Context) error {
	d, refusal := h.defineFrom(c)
	if refusal != nil {
		list, err := h.loadDefinitions(c)
		if err != nil {
			return err
		}
		return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return definitionsPage(list, f) })
	}
	kit.Flash(c, "New cases of %.100s use version %d. Running cases stay on theirs.", d.Title(), d.Version)
	return kit.Redirect(c, caseview.DefinitionVersionPath(d.Key, d.Version))
}

// defineFrom stores the form's file or its pasted text.
func (h *handler) defineFrom(c echo.Context) (none definitions.DefinitionVersion, err error) {
	source, err := kit.Uploaded(c, "file")
	pasted := kit.PlainLines(kit.Posted(c).Get("source"))
	switch hasText := strings.TrimSpace(pasted) != ""; {
	case err != nil:
		return none, err
	case hasText == (len(source) > 0):
		return none, problem.InField(problem.InvalidRequest, "file", "either choose a file or paste a definition")
	case hasText:
		source = []byte(pasted)
	}
	d, err := h.definitions.Define(c.Request().Context(), kit.Actor(c), source)
	if refusal := problem.From(err); refusal != nil && !slices.ContainsFunc(refusal.Causes, func(c problem.Cause) bool { return c.Line == 0 }) {
		return none, withLines(err)
	}
	return d, kit.RenameCauses(err, func(string) string { return "" })
}
