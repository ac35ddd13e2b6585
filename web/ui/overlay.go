package ui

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
)

// overlayTable is the rows of the overlay page: what the file has, then what only the overlay names.
type overlayTable struct {
	definitions.OverlayState
	activities []process.Activity
	fields     []versioning.Field
}

func (h *handler) loadOverlay(c echo.Context) (overlayTable, error) {
	state, err := h.definitions.Overlay(c.Request().Context(), actor(c), param(c, "key"))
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
	return show(c, overlayPage(t, t.form()))
}

func (h *handler) saveOverlay(c echo.Context) error {
	t, err := h.loadOverlay(c)
	if err != nil {
		return err
	}
	text, err := json.Marshal(t.overlayIn(posted(c)))
	if err != nil {
		return err
	}
	d, err := h.definitions.SetOverlay(c.Request().Context(), actor(c), t.Inferred.Key, text)
	if err != nil {
		return refuse(c, renameCauses(err, func(string) string { return "" }), func(f form) templ.Component { return overlayPage(t, f) })
	}
	flash(c, "Saved the overlay. New cases follow version %d.", d.Version)
	return redirect(c, overlayPath(d.Key))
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

func effectOptions(a process.Activity) []option {
	options := []option{{Label: "As in the file: " + string(cmp.Or(a.Effect, process.NoEffect))}}
	for _, effect := range []process.Effect{process.NoEffect, process.Compensable, process.Irreversible} {
		options = append(options, option{Value: string(effect), Label: string(effect)})
	}
	return options
}

func typeOptions(f versioning.Field) []option {
	options := []option{{Label: "As inferred: " + string(cmp.Or(f.Type, versioning.JSON))}}
	for _, t := range versioning.Types() {
		options = append(options, option{Value: string(t), Label: string(t)})
	}
	return options
}
