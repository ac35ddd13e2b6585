package caseview

import (
	"cmp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/lists"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// ProcessChoice is the latest version of a process, as a list offers it.
type ProcessChoice struct {
	kit.Option
	Process *process.Process
}

// ProcessOptions offers every process, in the order of the titles. Titles that look alike have their keys added.
func (l *Loader) ProcessOptions(c echo.Context) ([]kit.Option, error) {
	latest, err := l.latestVersions(c)
	return optionsFor(latest), err
}

// Processes is [Loader.ProcessOptions] with each process compiled.
func (l *Loader) Processes(c echo.Context) ([]ProcessChoice, error) {
	latest, err := l.latestVersions(c)
	if err != nil {
		return nil, err
	}
	choices := make([]ProcessChoice, len(latest))
	for i, option := range optionsFor(latest) {
		p, err := l.catalog.ProcessAt(c.Request().Context(), latest[i].Key, latest[i].Version)
		if err != nil {
			return nil, err
		}
		choices[i] = ProcessChoice{option, p}
	}
	return choices, nil
}

// latestVersions returns them in the order of a dictionary.
func (l *Loader) latestVersions(c echo.Context) (all []definitions.DefinitionSummary, err error) {
	for at := (lists.Paging{}); ; {
		page, err := l.definitions.List(c.Request().Context(), kit.Actor(c), at)
		if err != nil {
			return nil, err
		}
		all = append(all, page.Items...)
		if page.Next == nil {
			break
		}
		at.After = *page.Next
	}
	dictionary := collate.New(language.Und, collate.IgnoreCase, collate.Numeric)
	slices.SortFunc(all, func(a, b definitions.DefinitionSummary) int {
		return cmp.Or(dictionary.CompareString(a.Name, b.Name), strings.Compare(a.Key, b.Key))
	})
	return all, nil
}

func optionsFor(processes []definitions.DefinitionSummary) []kit.Option {
	looks := func(title string) string { return strings.ToLower(strings.Join(strings.Fields(title), " ")) }
	alike := map[string]int{}
	for _, d := range processes {
		alike[looks(d.Name)]++
	}
	options := make([]kit.Option, len(processes))
	for i, d := range processes {
		options[i] = kit.Option{Value: d.Key, Label: d.Name}
		if alike[looks(d.Name)] > 1 {
			options[i].Label += " (" + d.Key + ")"
		}
	}
	return options
}
