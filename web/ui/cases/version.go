package cases

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

func (h *handler) showVersion(c echo.Context) error {
	id, n := caseview.Numbered(c)
	s, state, err := h.load.Case(c, id)
	if err != nil {
		return err
	}
	v, err := h.cases.Version(c.Request().Context(), kit.Actor(c), id, n)
	if err != nil {
		return err
	}
	var before cases.Version
	if n > 1 {
		if before, err = h.cases.Version(c.Request().Context(), kit.Actor(c), id, n-1); err != nil {
			return err
		}
	}
	return kit.Show(c, versionPage(s, before, v, state))
}

// changedTitles names the first few fields that changed.
func changedTitles(s caseview.Subject, changes []versioning.Change) string {
	const named = 5
	var titles []string
	for _, change := range changes[:min(len(changes), named)] {
		titles = append(titles, s.Field(change.Field).Title())
	}
	if len(changes) > named {
		return fmt.Sprintf("%s and %d more", strings.Join(titles, ", "), len(changes)-named)
	}
	return cmp.Or(strings.Join(titles, ", "), "Nothing")
}

// madeBy names the author of a version, and whoever gave its values if that was someone else.
func madeBy(v cases.Version) string {
	if v.Restores {
		return "earlier work that stood"
	}
	author := v.Author
	if v.OnBehalfOf != "" {
		author = v.OnBehalfOf + " (through " + v.Author + ")"
	}
	if len(v.GivenBy) == 0 || slices.Equal(v.GivenBy, []string{v.Author}) {
		return author
	}
	return author + " (values by " + kit.InWords(v.GivenBy) + ")"
}
