package caseview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/shape"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/internal/diagram"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// A list of differences shows this many, and folds the others.
const differencesShown = 12

// ComparisonPath is the page of a version of a process that says how it differs from another.
func ComparisonPath(definition string, from, to int) string {
	return fmt.Sprintf("%s&since=%d", DefinitionVersionPath(definition, to), from)
}

// DifferenceMarks show differences on the later version's diagram. A gateway has changed if one of its flows has.
func DifferenceMarks(p *process.Process, differences []process.Difference) map[string]diagram.Mark {
	marks := map[string]diagram.Mark{}
	for _, d := range differences {
		isNode := (d.Part == process.ActivityPart || d.Part == process.GatewayPart) && !d.IsGone
		isChoice := d.Part == process.FlowPart && len(d.Settings) > 0 && p.Node(d.Key) != nil
		switch {
		case isNode && d.IsNew:
			marks[d.Key] = diagram.New
		case (isNode || isChoice) && marks[d.Key] == "":
			marks[d.Key] = diagram.Changed
		}
	}
	return marks
}

func differenceWord(d process.Difference) kit.StatusWord {
	switch {
	case d.IsNew:
		return kit.StatusWord{Label: "New", Tone: kit.Success}
	case d.IsGone:
		return kit.StatusWord{Label: "Gone", Tone: kit.Warning}
	default:
		return kit.StatusWord{Label: "Changed", Tone: kit.Accent}
	}
}

// settingText writes a value much as a definition in YAML has it.
func settingText(value any) string {
	switch v := value.(type) {
	case []any:
		return "[" + strings.Join(shape.Map(v, settingText), ", ") + "]"
	case map[string]any:
		member := func(key string) string { return key + ": " + settingText(v[key]) }
		return "{" + strings.Join(shape.Map(slices.Sorted(maps.Keys(v)), member), ", ") + "}"
	default:
		return fmt.Sprint(v)
	}
}

// tellingSettings leaves out what the title of a new part says already, and all that a part had which is gone.
func tellingSettings(d process.Difference) []process.Setting {
	return kit.Where(d.Settings, func(s process.Setting) bool {
		return !d.IsGone && (!d.IsNew || !slices.Contains([]string{"name", "label", "description", "help"}, s.Key))
	})
}
