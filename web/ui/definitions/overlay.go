package definitions

import (
	"cmp"
	"maps"
	"slices"
	"strings"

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
	// These are by key, for every row.
	activityTitles map[string]string
	hasField       map[string]bool
}

func (h *handler) loadOverlay(c echo.Context) (overlayTable, error) {
	state, err := h.definitions.Overlay(c.Request().Context(), kit.Actor(c), kit.Param(c, "key"))
	t := overlayTable{OverlayState: state, activityTitles: map[string]string{}, hasField: map[string]bool{}}
	for _, a := range state.Inferred.Activities {
		t.addActivity(a)
	}
	for _, f := range state.Inferred.Fields {
		t.addField(f)
	}
	named := slices.Collect(maps.Keys(state.Overlay.Fields))
	for _, key := range slices.Sorted(maps.Keys(state.Overlay.Activities)) {
		t.addActivity(process.Activity{Key: key})
		named = append(named, state.Overlay.Activities[key].Reads...)
		named = append(named, state.Overlay.Activities[key].Writes...)
	}
	slices.Sort(named)
	for _, key := range named {
		if table, _, isPath := strings.Cut(key, "."); !isPath || state.Overlay.Fields[table].Type != versioning.Table {
			t.addField(versioning.Field{Key: key})
		}
	}
	return t, err
}

func (t *overlayTable) addActivity(a process.Activity) {
	if _, has := t.activityTitles[a.Key]; !has {
		t.activityTitles[a.Key] = a.Title()
		t.activities = append(t.activities, a)
	}
}

func (t *overlayTable) addField(f versioning.Field) {
	if !t.hasField[f.Key] {
		t.hasField[f.Key] = true
		t.fields = append(t.fields, f)
	}
}

// isGone reports whether the file lacks an activity.
func (t overlayTable) isGone(key string) bool {
	return !slices.ContainsFunc(t.Inferred.Activities, func(a process.Activity) bool { return a.Key == key })
}

// unmatched are the warnings about names in the overlay that match nothing.
func (t overlayTable) unmatched() process.Findings {
	return kit.Where(t.Warnings, func(w process.Finding) bool {
		return w.Code == "unknown_field" || w.Code == "stale_overlay"
	})
}

func (h *handler) showOverlay(c echo.Context) error {
	t, err := h.loadOverlay(c)
	if err != nil {
		return err
	}
	return kit.Show(c, overlayPage(t, kit.Stored(t.values())))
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
	for _, effect := range process.Effects() {
		options = append(options, kit.Option{Value: string(effect), Label: string(effect)})
	}
	return options
}

// isUnanswered reports whether neither the file nor the stored overlay says what effect an activity has.
func (t overlayTable) isUnanswered(a process.Activity) bool {
	return cmp.Or(t.Overlay.Activities[a.Key].Effect, a.Effect) == process.UnknownEffect
}

// answers are the effects as replies to the question whether an activity is safe to repeat.
// The first leaves the overlay as it is.
func (t overlayTable) answers(a process.Activity) []kit.Option {
	return []kit.Option{
		{Value: string(t.Overlay.Activities[a.Key].Effect), Label: "Not known: ask in each plan"},
		{Value: string(process.NoEffect), Label: "Yes: it has no effect"},
		{Value: string(process.Compensable), Label: "Once it is undone: compensable"},
		{Value: string(process.Irreversible), Label: "No: irreversible"},
	}
}

// typeOptions offers a table only where the overlay has its columns, for which the form has no controls.
func (t overlayTable) typeOptions(f versioning.Field) []kit.Option {
	options := []kit.Option{{Label: "As inferred: " + string(cmp.Or(f.Type, versioning.JSON))}}
	for _, typ := range versioning.Types() {
		if typ != versioning.Table || t.Overlay.Fields[f.Key].Type == typ {
			options = append(options, kit.Option{Value: string(typ), Label: string(typ)})
		}
	}
	return options
}

// columnsOf names the columns that the overlay gives a field, as reads and writes do. It is empty for any but a table.
func (t overlayTable) columnsOf(key string) string {
	var names []string
	for _, column := range t.Overlay.Fields[key].Columns {
		names = append(names, versioning.ColumnKey(key, column.Key))
	}
	return joinNames(names)
}
