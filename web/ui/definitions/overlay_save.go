package definitions

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// mergeAttempts bounds how often a form is merged again because another save got in before its own.
const mergeAttempts = 5

func (h *handler) saveOverlay(c echo.Context) error {
	for attempt := 1; ; attempt++ {
		t, err := h.loadOverlay(c)
		if err != nil {
			return err
		}
		refuse := func(err error) error {
			return kit.Refuse(c, err, func(f kit.Form) templ.Component { return overlayPage(t, f) })
		}
		if t.Superseded != nil {
			return refuse(t.Superseded)
		}
		f := kit.Posted(c)
		if err := t.merge(f); err != nil {
			return refuse(err)
		}
		text, err := json.Marshal(t.overlayIn(f))
		if err != nil {
			return err
		}
		d, err := h.definitions.SetOverlay(c.Request().Context(), kit.Actor(c), t.Inferred.Key, text, t.Revision)
		if problem.Is(err, problem.Changed) && attempt < mergeAttempts {
			continue
		}
		if err != nil {
			return refuse(kit.RenameCauses(err, func(string) string { return "" }))
		}
		kit.Flash(c, "Saved the overlay. New cases follow version %d.", d.Version)
		return kit.Redirect(c, overlayPath(d.Key))
	}
}

// merge brings a posted form up to date with the stored overlay. Besides a clash, it refuses what was
// typed into a row that the table has lost, and quotes that, since the page no longer has a control for it.
func (t overlayTable) merge(f kit.Form) error {
	if !f.Has(kit.RevisionField) {
		return nil
	}
	err := f.Merge(t.values(), t.controlTitle)
	clash := problem.From(err)
	if err != nil && !problem.Is(err, problem.Changed) {
		return err
	}
	refusal := problem.New(problem.Changed, "This was changed elsewhere while you had it open.")
	if clash != nil {
		refusal.Causes = slices.DeleteFunc(clash.Causes, func(c problem.Cause) bool { return t.lacksRow(c.Field) })
	}
	for _, name := range slices.Sorted(maps.Keys(f.Values)) {
		if t.lacksRow(name) && strings.TrimSpace(f.Get(name)) != "" {
			refusal.Causes = append(refusal.Causes, problem.Cause{Message: fmt.Sprintf(
				"%s cannot be “%s”, since the process lost that row while you had this open",
				t.controlTitle(name), f.Get(name))})
		}
	}
	if len(refusal.Causes) == 0 {
		return nil
	}
	return refusal
}

// lacksRow reports whether a control is one of the table's, in a row that it does not have.
func (t overlayTable) lacksRow(control string) bool {
	switch column, key, _ := strings.Cut(control, "."); column {
	case "reads", "writes", "effect":
		return t.activityTitles[key] == ""
	case "type", "options", "label":
		return !t.hasField[key]
	default:
		return false
	}
}

// controlTitle is the label of a control, such as "Effect of Pay".
func (t overlayTable) controlTitle(control string) string {
	column, row, _ := strings.Cut(control, ".")
	isOfActivity := column == "reads" || column == "writes" || column == "effect"
	if title := t.activityTitles[row]; isOfActivity && title != "" {
		row = title
	}
	return strings.TrimSuffix(kit.Sentence(column), ".") + " of " + row
}
