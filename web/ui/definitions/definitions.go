package definitions

import (
	"errors"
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
	source, err := postedDefinition(c)
	if err != nil {
		return h.refuseDefinition(c, err)
	}
	d, err := h.definitions.DefineOn(c.Request().Context(), kit.Actor(c), source, postedTerms(c))
	if refusal, asks := errors.AsType[*definitions.ReplaceError](err); asks {
		return askToReplace(c, refusal, map[string][]byte{"file": source})
	}
	if err != nil {
		return h.refuseDefinition(c, withoutControls(err))
	}
	kit.Flash(c, "New cases of %.100s use version %d. Running cases stay on theirs.", d.Title(), d.Version)
	if len(d.Warnings) > 0 {
		kit.FlashWarning(c, "New cases of %.100s use version %d. Running cases stay on theirs. See %s below.",
			d.Title(), d.Version, kit.Count(len(d.Warnings), "warning"))
	}
	return kit.Redirect(c, caseview.DefinitionVersionPath(d.Key, d.Version))
}

// postedDefinition returns the form's file or its pasted text.
func postedDefinition(c echo.Context) ([]byte, error) {
	file, err := postedFile(c, "file")
	pasted := kit.PlainLines(kit.Posted(c).Get("source"))
	switch hasText := strings.TrimSpace(pasted) != ""; {
	case err != nil:
		return nil, err
	case hasText == (len(file) > 0):
		return nil, problem.InField(problem.InvalidRequest, "file", "either choose a file or paste a definition")
	case hasText:
		return []byte(pasted), nil
	default:
		return file, nil
	}
}

// withoutControls points the causes of a refusal at their lines if all have one, and else at nothing.
func withoutControls(err error) error {
	lacksLine := func(c problem.Cause) bool { return c.Line == 0 }
	if refusal := problem.From(err); refusal != nil && !slices.ContainsFunc(refusal.Causes, lacksLine) {
		return withLines(err)
	}
	return kit.RenameCauses(err, func(string) string { return "" })
}

func (h *handler) refuseDefinition(c echo.Context, refusal error) error {
	list, err := h.loadDefinitions(c)
	if err != nil {
		return err
	}
	return kit.Refuse(c, refusal, func(f kit.Form) templ.Component { return definitionsPage(list, f) })
}
