package document

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/typed"
	"github.com/backstitch-bpm/backstitch/web/ui/kit"
)

// ReadingName is the control with which someone says what they meant by an ambiguous value.
func ReadingName(key string) string { return "reading." + key }

// readings returns what a number or a date that was typed may mean. A value that
// the control was given has none, so nobody is asked about it.
func (e Editor) readings(f kit.Form, fd versioning.Field) []string {
	switch text := f.Get(ValueName(fd.Key)); {
	case unchanged(e.Given[fd.Key], text):
		return nil
	case fd.Type == versioning.Decimal:
		return typed.Decimal(text)
	case fd.Type == versioning.Integer:
		return typed.Integer(text)
	case fd.Type == versioning.Date:
		return typed.Date(text)
	case fd.Type == versioning.DateTime:
		return typed.DateTime(kit.WithZone(text))
	default:
		return nil
	}
}

// meant returns a control's text in the form that the service reads, or false if
// its writer has yet to choose a reading. Text that will be refused stays as it was typed, to be quoted.
func (e Editor) meant(f kit.Form, fd versioning.Field) (string, bool) {
	readings, reading := e.readings(f, fd), f.Get(ReadingName(fd.Key))
	if len(readings) == 1 {
		reading = readings[0]
	}
	if len(readings) > 1 && !slices.Contains(readings, reading) {
		return "", false
	}
	if _, err := fd.Parse(reading); err != nil || len(readings) == 0 {
		return f.Get(ValueName(fd.Key)), true
	}
	return reading, true
}

// doubts refuses a form with ambiguous values whose readings have not been chosen.
func (e Editor) doubts(f kit.Form) error {
	refusal := problem.Error{Code: problem.InvalidValue}
	var shown []versioning.Field
	for _, section := range BySection(e.Fields) {
		shown = append(shown, section.Fields...)
	}
	for _, fd := range shown {
		if _, settled := e.meant(f, fd); !settled {
			message := fmt.Sprintf("“%s” in “%s” can be read in two ways. Choose the one that you mean.",
				strings.TrimSpace(f.Get(ValueName(fd.Key))), fd.Title())
			refusal.Add(ValueName(fd.Key), message)
		}
	}
	return refusal.OrNil()
}

// readingOptions words each reading so that it is not ambiguous in its turn. It is nil unless there are several.
func (e Editor) readingOptions(f kit.Form, fd versioning.Field) (options []kit.Option) {
	readings := e.readings(f, fd)
	if len(readings) < 2 {
		return nil
	}
	for _, reading := range readings {
		o := kit.Option{Value: reading, Label: reading, Help: "A whole number: the mark groups the thousands."}
		if day, err := time.Parse(time.DateOnly, reading); err == nil {
			o.Label, o.Help = day.Format("2 January 2006"), whichDay(day)
		} else if moment, err := time.Parse(time.RFC3339, reading); err == nil {
			o.Label, o.Help = moment.Format("2 January 2006, 15:04"), whichDay(moment)
		} else if whole, fraction, found := strings.Cut(reading, "."); found {
			o.Label, o.Help = whole+" point "+fraction, "The mark is a decimal point."
		}
		options = append(options, o)
	}
	return options
}

func whichDay(t time.Time) string {
	if typed.HasDoubtfulYear(t) {
		return fmt.Sprintf("The year %d, over a thousand years ago.", t.Year())
	}
	return "A " + t.Weekday().String() + "."
}
