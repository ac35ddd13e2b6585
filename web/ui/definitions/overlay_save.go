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

// titlePrefix begins the name of a hidden field that says what a row's activity was called.
const titlePrefix = "_title."

// merge brings a posted form up to date with the stored overlay. Besides a clash, it refuses
// what was typed for a row that an import has since taken away or given to another activity.
func (t overlayTable) merge(f kit.Form) error {
	if !f.Has(kit.RevisionField) {
		return nil
	}
	stored := t.values()
	err := f.Merge(stored, t.controlTitle)
	if err != nil && !problem.Is(err, problem.Changed) {
		return err
	}
	var causes []problem.Cause
	if clash := problem.From(err); clash != nil {
		causes = slices.DeleteFunc(clash.Causes, func(c problem.Cause) bool { return t.lacksRow(c.Field) })
	}
	for _, name := range slices.Sorted(maps.Keys(f.Values)) {
		if cause, moved := t.movedRow(f, name); moved && f.Differs(name, stored) {
			causes = append(causes, cause)
		}
	}
	if len(causes) == 0 {
		return nil
	}
	return &problem.Error{
		Code: problem.Changed, Message: "This was changed elsewhere while you had it open.", Causes: causes,
	}
}

// movedRow reports whether a control's row is no longer what the form showed.
// The cause quotes what was typed if the page has no control left for it.
func (t overlayTable) movedRow(f kit.Form, control string) (cause problem.Cause, moved bool) {
	if t.lacksRow(control) {
		cause.Message = fmt.Sprintf("%s cannot be “%s”, since the process lost that row while you had this open",
			t.controlTitle(control), f.Get(control))
		return cause, true
	}
	column, key, _ := strings.Cut(control, ".")
	was, is := f.Get(titlePrefix+key), t.activityTitles[key]
	cause.Field = control
	cause.Message = fmt.Sprintf("“%s” became “%s” while you had this open. If your change is still right, save again",
		was, is)
	return cause, isOfActivity(column) && was != "" && was != is
}

func isOfActivity(column string) bool {
	return column == "reads" || column == "writes" || column == "effect"
}

// lacksRow reports whether a control is one of the table's, in a row that it does not have.
func (t overlayTable) lacksRow(control string) bool {
	switch column, key, _ := strings.Cut(control, "."); {
	case isOfActivity(column):
		return t.activityTitles[key] == ""
	case column == "type", column == "options", column == "label":
		return !t.hasField[key]
	default:
		return false
	}
}

// controlTitle is the label of a control, such as "Effect of Pay".
func (t overlayTable) controlTitle(control string) string {
	column, row, _ := strings.Cut(control, ".")
	if title := t.activityTitles[row]; isOfActivity(column) && title != "" {
		row = title
	}
	return strings.TrimSuffix(kit.Sentence(column), ".") + " of " + row
}
