package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/typed"
)

var (
	errDoubt = errors.New("can be read in two ways")

	// clock is the time of day that follows a date, with any zone.
	clock = regexp.MustCompile(`(?i)^(.+?)[ t,]+(\d\d?:\d\d(?::\d\d(?:\.\d+)?)?)\s*([ap]m)?\s*(?:utc|z)?([+-]\d\d:\d\d)?$`)
	// owed is a negative amount as accountants write it: (12.50) or 12.50-.
	owed = regexp.MustCompile(`^\(([^-+]+)\)$|^([^-+]*\d)-$`)

	truths = map[string]string{
		"true": "true", "yes": "true", "y": "true", "t": "true", "1": "true", "x": "true", "✓": "true", "on": "true",
		"ja": "true", "wahr": "true", "oui": "true", "vrai": "true", "sí": "true", "si": "true", "verdadero": "true",
		"false": "false", "no": "false", "n": "false", "f": "false", "0": "false", "off": "false",
		"nein": "false", "falsch": "false", "non": "false", "faux": "false", "falso": "false",
	}
)

// readCell takes a notation that may be empty. Its error completes a sentence that begins with the column's name.
func readCell(column versioning.Field, cell string, n Notation) (versioning.Value, error) {
	text, isMarked := unmarked(cell)
	if text == "" && !isMarked {
		return versioning.Value{}, nil
	}
	readings := readingsIn(column, text, n)
	if len(readings) == 0 { // the rest of the column counts only where there is a doubt
		readings = Readings(column, text)
	}
	switch {
	case len(readings) == 0:
		return column.Parse(text)
	case len(readings) == 1:
		return column.Parse(readings[0])
	case hasDoubtfulYear(column, readings):
		return versioning.Value{}, fmt.Errorf("has “%.80s”, whose year is before 1000", text)
	default:
		return versioning.Value{}, fmt.Errorf("has “%.80s”, which %w: %s or %s", text, errDoubt,
			InWords(column, readings[0]), InWords(column, readings[1]))
	}
}

// Readings returns what the text of a cell may mean by itself, as [versioning.Field.Parse] takes it.
// There is none for text that is to be parsed as it is.
func Readings(column versioning.Field, text string) []string {
	if column.Type == versioning.Integer {
		return typed.Integer(signed(text))
	}
	return readingsIn(column, text, "")
}

func readingsIn(column versioning.Field, text string, n Notation) []string {
	switch column.Type {
	case versioning.Decimal, versioning.Integer:
		return numberReadings(column, signed(text), n)
	case versioning.Date:
		if m := clock.FindStringSubmatch(text); m != nil && strings.Trim(m[2], "0:.") == "" {
			text = m[1]
		}
		return dateReadings(text, n)
	case versioning.DateTime:
		return timeReadings(text, n)
	case versioning.Boolean:
		return strings.Fields(truths[strings.ToLower(text)])
	case versioning.Choice:
		alike := slices.DeleteFunc(slices.Clone(column.Options), func(o string) bool { return !strings.EqualFold(o, text) })
		if len(alike) == 1 {
			return alike
		}
	case versioning.JSON:
		if !json.Valid([]byte(text)) && strings.IndexAny(text, `{["`) != 0 {
			quoted, _ := json.Marshal(text) // text cannot fail to marshal
			return []string{string(quoted)}
		}
	}
	return nil
}

func signed(number string) string { return owed.ReplaceAllString(number, "-$1$2") }

func numberReadings(column versioning.Field, text string, n Notation) []string {
	if n != "" {
		if number, ok := typed.DecimalWith(text, string(n)); ok {
			return []string{number}
		}
		return nil
	}
	return slices.DeleteFunc(typed.Decimal(text), func(reading string) bool {
		_, err := column.Parse(reading)
		return err != nil
	})
}

func dateReadings(text string, n Notation) []string {
	switch n {
	case DayFirst:
		return typed.DayFirst(text)
	case MonthFirst:
		return typed.MonthFirst(text)
	default:
		return typed.Date(text)
	}
}

// timeReadings takes a time with no zone to be in UTC, as every form does.
func timeReadings(text string, n Notation) (readings []string) {
	if _, err := time.Parse(time.RFC3339, text); err == nil {
		return []string{text}
	}
	m := clock.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	zone := m[4]
	if zone == "" {
		zone = "Z"
	}
	for _, day := range dateReadings(m[1], n) {
		for _, layout := range []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"} {
			if t, err := time.Parse("2006-01-02 "+layout+"Z07:00", day+" "+m[2]+strings.ToUpper(m[3])+zone); err == nil {
				readings = append(readings, t.Format(time.RFC3339Nano))
			}
		}
	}
	return readings
}

func hasDoubtfulYear(column versioning.Field, readings []string) bool {
	return !isNumber(column) && slices.ContainsFunc(readings, func(reading string) bool { return reading < "1000" })
}

// InWords spells one of several readings so that it is not ambiguous in its turn.
func InWords(column versioning.Field, reading string) string {
	if isNumber(column) {
		return strings.Replace(reading, ".", " point ", 1)
	}
	if day, err := time.Parse(time.DateOnly, reading[:min(len(reading), len(time.DateOnly))]); err == nil {
		return day.Format("2 January 2006")
	}
	return reading
}

func isNumber(column versioning.Field) bool {
	return column.Type == versioning.Decimal || column.Type == versioning.Integer
}
