package definitions

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// overlayTable is the rows of the overlay page: what the file has, then what only the overlay names.
type overlayTable struct {
	definitions.OverlayState
	activities []process.Activity
	fields     []versioning.Field
}

func (h *handler) loadOverlay(c echo.Context) (overlayTable, error) {
	state, err := h.definitions.Overlay(c.Request().Context(), kit.Actor(c), kit.Param(c, "key"))
	t := overlayTable{state, slices.Clone(state.Inferred.Activities), slices.Clone(state.Inferred.Fields)}
	added := slices.Collect(maps.Keys(state.Overlay.Fields))
	for _, key := range slices.Sorted(maps.Keys(state.Overlay.Activities)) {
		if added = slices.Concat(added, state.Overlay.Activities[key].Reads, state.Overlay.Activities[key].Writes); t.isGone(key) {
			t.activities = append(t.activities, process.Activity{Key: key})
		}
	}
	slices.Sort(added)
	for _, key := range slices.Compact(added) {
		if !slices.ContainsFunc(t.fields, func(f versioning.Field) bool { return f.Key == key }) {
			t.fields = append(t.fields, versioning.Field{Key: key})
		}
	}
	return t, err
}

// isGone reports whether the file lacks an activity.
func (t overlayTable) isGone(key string) bool {
	return !slices.ContainsFunc(t.Inferred.Activities, func(a process.Activity) bool { return a.Key == key })
}

func (h *handler) showOverlay(c echo.Context) error {
	t, err := h.loadOverlay(c)
	if err != nil {
		return err
	}
	return kit.Show(c, overlayPage(t, t.form()))
}

func (h *handler) saveOverlay(c echo.Context) error {
	t, err := h.loadOverlay(c)
	if err != nil {
		return err
	}
	text, err := json.Marshal(t.overlayIn(kit.Posted(c)))
	if err != nil {
		return err
	}
	d, err := h.definitions.SetOverlay(c.Request().Context(), kit.Actor(c), t.Inferred.Key, text)
	if err != nil {
		return kit.Refuse(c, kit.RenameCauses(err, func(string) string { return "" }), func(f kit.Form) templ.Component { return overlayPage(t, f) })
	}
	kit.Flash(c, "Saved the overlay. New cases follow version %d.", d.Version)
	return kit.Redirect(c, overlayPath(d.Key))
}

// inferredSet says what the file shows of an activity's reads or writes.
func inferredSet(names []string, more bool) string {
	switch {
	case names == nil:
		return "File: unknown"
	case more:
		return "File: at least " + joinNames(names)
	default:
		return "File: " + joinNames(names)
	}
}

func effectOptions(a process.Activity) []kit.Option {
	options := []kit.Option{{Label: "As in the file: " + string(cmp.Or(a.Effect, process.NoEffect))}}
	for _, effect := range []process.Effect{process.NoEffect, process.Compensable, process.Irreversible} {
		options = append(options, kit.Option{Value: string(effect), Label: string(effect)})
	}
	return options
}

func typeOptions(f versioning.Field) []kit.Option {
	options := []kit.Option{{Label: "As inferred: " + string(cmp.Or(f.Type, versioning.JSON))}}
	for _, t := range versioning.Types() {
		options = append(options, kit.Option{Value: string(t), Label: string(t)})
	}
	return options
}
