package sheet

import (
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// Notation is how numbers or dates are written.
type Notation string

// The notations.
const (
	DecimalPoint Notation = "."
	DecimalComma Notation = ","
	DayFirst     Notation = "day"
	MonthFirst   Notation = "month"
)

// rivals returns the two notations that a column may be in, and the one of them that was answered, if any.
func (a Answers) rivals(column versioning.Field) (rivals []Notation, answered Notation) {
	switch column.Type {
	case versioning.Decimal, versioning.Integer:
		rivals, answered = []Notation{DecimalPoint, DecimalComma}, a.Numbers
	case versioning.Date, versioning.DateTime:
		rivals, answered = []Notation{DayFirst, MonthFirst}, a.Dates
	}
	if !slices.Contains(rivals, answered) {
		return rivals, ""
	}
	return rivals, answered
}

// notations returns that of each column, or "" where it is in doubt. A column's own cells settle it if
// those that can be read in only one notation agree. Whole numbers seldom show one, so they also go by the other numbers.
func (l layout) notations(answers Answers) []Notation {
	shown, inNumbers := make([]map[Notation]bool, len(l.columns)), map[Notation]bool{}
	for i, column := range l.columns {
		rivals, _ := answers.rivals(column.Field)
		shown[i] = l.shownIn(column, rivals)
		if isNumber(column.Field) {
			maps.Copy(inNumbers, shown[i])
		}
	}
	notations := make([]Notation, len(l.columns))
	for i, column := range l.columns {
		if column.Type == versioning.Integer && len(shown[i]) == 0 {
			shown[i] = inNumbers
		}
		_, notations[i] = answers.rivals(column.Field)
		if only := slices.Collect(maps.Keys(shown[i])); len(only) == 1 {
			notations[i] = only[0]
		}
	}
	return notations
}

func (l layout) shownIn(column placed, rivals []Notation) map[Notation]bool {
	shown := map[Notation]bool{}
	for _, r := range l.body {
		text := strings.TrimSpace(r.at(column.place))
		fitting := slices.DeleteFunc(slices.Clone(rivals), func(n Notation) bool { return readingsIn(column.Field, text, n) == nil })
		if len(fitting) == 1 {
			shown[fitting[0]] = true
		}
	}
	return shown
}
