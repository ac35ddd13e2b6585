package ui

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

func definitionPath(key string) string { return "/definitions/" + url.PathEscape(key) }

func definitionVersionPath(key string, version int) string {
	return fmt.Sprintf("%s?version=%d", definitionPath(key), version)
}

func (h *handler) loadDefinitions(c echo.Context) (paged[definitions.DefinitionSummary], error) {
	page, err := h.definitions.List(c.Request().Context(), actor(c), paging(c, "after"))
	return paged[definitions.DefinitionSummary]{page.Items, pagerOf(c, "after", page.Next)}, err
}

func (h *handler) showDefinitions(c echo.Context) error {
	list, err := h.loadDefinitions(c)
	if err != nil {
		return err
	}
	return show(c, definitionsPage(list, form{}))
}

func (h *handler) uploadDefinition(c echo.Context) error {
	d, refusal := h.defineFrom(c)
	if refusal != nil {
		list, err := h.loadDefinitions(c)
		if err != nil {
			return err
		}
		return refuse(c, refusal, func(f form) templ.Component { return definitionsPage(list, f) })
	}
	flash(c, "New cases of %.100s use version %d. Running cases stay on theirs.", d.Title(), d.Version)
	return redirect(c, definitionVersionPath(d.Key, d.Version))
}

// defineFrom stores the form's file or its pasted text.
func (h *handler) defineFrom(c echo.Context) (none definitions.DefinitionVersion, err error) {
	source, err := uploaded(c, "file")
	pasted := plainLines(posted(c).Get("source"))
	switch hasText := strings.TrimSpace(pasted) != ""; {
	case err != nil:
		return none, err
	case hasText == (len(source) > 0):
		return none, problem.InField(problem.InvalidRequest, "file", "either choose a file or paste a definition")
	case hasText:
		source = []byte(pasted)
	}
	d, err := h.definitions.Define(c.Request().Context(), actor(c), source)
	if refusal := problem.From(err); refusal != nil && !slices.ContainsFunc(refusal.Causes, func(c problem.Cause) bool { return c.Line == 0 }) {
		return none, withLines(err)
	}
	return d, renameCauses(err, func(string) string { return "" })
}
