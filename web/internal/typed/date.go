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

// dateLayouts have no year of two digits, whose century would be a guess.
var dateLayouts = []string{
	"2006 1 2", "2 1 2006", "1 2 2006",
	"2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "2006 January 2", "2006 Jan 2",
}

// Date returns the readings of a date, each in the form 2027-03-01. 03/04/2027
// has two, and the one with the day first comes first. Months are named in English.
func Date(text string) (readings []string) {
	text = ordinal.ReplaceAllString(strings.ToLower(tidy(text)), "$1")
	text = strings.TrimSpace(dateSeparators.ReplaceAllString(text, " "))
	text = strings.Replace(text, "sept ", "sep ", 1)
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, text); err == nil && !slices.Contains(readings, t.Format(time.DateOnly)) {
			readings = append(readings, t.Format(time.DateOnly))
		}
	}
	return readings
}
