package typed

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

var (
	dateSeparators = regexp.MustCompile(`[ ,./-]+`)
	ordinal        = regexp.MustCompile(`\b(\d\d?)(st|nd|rd|th)( of)?\b`)
)

// The layouts of a date have no year of two digits, whose century would be a guess.
const (
	dayFirst   = "2 1 2006"
	monthFirst = "1 2 2006"
)

var plainLayouts = []string{
	"2006 1 2", "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2006 January 2", "2006 Jan 2",
}

// Date returns the readings of a date, each in the form 2027-03-01. 03/04/2027
// has two, and the one with the day first comes first. Months are named in English.
func Date(text string) []string { return dateIn(text, dayFirst, monthFirst) }

// DayFirst is [Date] where the day is known to come before a month that is a number.
func DayFirst(text string) []string { return dateIn(text, dayFirst) }

// MonthFirst is [Date] where the day is known to come after a month that is a number.
func MonthFirst(text string) []string { return dateIn(text, monthFirst) }

func dateIn(text string, layouts ...string) (readings []string) {
	text = ordinal.ReplaceAllString(strings.ToLower(tidy(text)), "$1")
	text = strings.TrimSpace(dateSeparators.ReplaceAllString(text, " "))
	text = strings.Replace(text, "sept ", "sep ", 1)
	for _, layout := range slices.Concat(layouts, plainLayouts) {
		if t, err := time.Parse(layout, text); err == nil {
			readings = addReadings(readings, t, time.DateOnly)
		}
	}
	return readings
}

// DateTime returns the readings of a time in RFC 3339. It has two only if its year is in doubt.
func DateTime(text string) []string {
	t, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return nil
	}
	return addReadings(nil, t, time.RFC3339Nano)
}

// HasDoubtfulYear reports whether a year is more likely a slip. A browser's date control makes 0027 of a typed 27.
func HasDoubtfulYear(t time.Time) bool { return t.Year() < 1000 }

func addReadings(readings []string, t time.Time, layout string) []string {
	meant := []time.Time{t}
	if HasDoubtfulYear(t) {
		meant = []time.Time{t.AddDate(2000-t.Year()/100*100, 0, 0), t}
	}
	for _, t := range meant {
		if reading := t.Format(layout); !slices.Contains(readings, reading) {
			readings = append(readings, reading)
		}
	}
	return readings
}
