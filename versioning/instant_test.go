package versioning

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestInstantsAreStoredAsRFC3339(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-01T09:30:00.50+00:00":                    "2027-03-01T09:30:00.50+00:00",
		"2027-03-01T09:30:00.000+0100":                    "2027-03-01T09:30:00.000+01:00",
		"2027-03-01T09:30:00-0030":                        "2027-03-01T09:30:00-00:30",
		"2027-03-01T09:30-08":                             "2027-03-01T09:30:00-08:00",
		"2027-03-01t08:30z":                               "2027-03-01T08:30:00Z",
		"2027-03-01t08:30:00.123456789012z":               "2027-03-01T08:30:00.123456789012Z",
		"2027-03-01T09:30+01:00[Europe/Paris]":            "2027-03-01T09:30:00+01:00",
		"2027-03-01T09:30+01:00[!Europe/Paris]":           "2027-03-01T09:30:00+01:00",
		"2027-03-01T09:30:00+01:00@Europe/Paris":          "2027-03-01T09:30:00+01:00",
		"2027-03-01T09:30:00@Europe/Paris":                "2027-03-01T09:30:00+01:00",
		"2027-07-01T09:30[Europe/Paris]":                  "2027-07-01T09:30:00+02:00",
		"2127-07-01T09:30[Europe/Paris]":                  "2127-07-01T09:30:00+02:00",
		"2027-10-31T02:30+02:00[Europe/Paris]":            "2027-10-31T02:30:00+02:00",
		"2027-10-31T02:30+01:00[Europe/Paris]":            "2027-10-31T02:30:00+01:00",
		"2027-10-31T03:00@Europe/Paris":                   "2027-10-31T03:00:00+01:00",
		"2027-03-28T01:59:59.9@Europe/Paris":              "2027-03-28T01:59:59.9+01:00",
		"2027-03-28T02:30Z[Europe/Paris]":                 "2027-03-28T02:30:00Z",
		"2027-03-01T09:30@Asia/Kathmandu":                 "2027-03-01T09:30:00+05:45",
		"2027-03-01T09:30@America/Port-au-Prince":         "2027-03-01T09:30:00-05:00",
		"2027-03-01T09:30@Etc/GMT+5":                      "2027-03-01T09:30:00-05:00",
		"2027-03-01T09:30Z[UTC]":                          "2027-03-01T09:30:00Z",
		"2027-03-01T09:30+05:30[GMT+05:30]":               "2027-03-01T09:30:00+05:30",
		"2027-03-01T09:30[-03:00]":                        "2027-03-01T09:30:00-03:00",
		"1900-01-01T12:00:00.5@Europe/Paris":              "1900-01-01T11:50:39.5Z",
		"2027-03-01T09:30@America/Argentina/Rio_Gallegos": "2027-03-01T09:30:00-03:00",
	} {
		if got := parsed(t, DateTime, text); got.String() != want || got != parsed(t, DateTime, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAnInstantIsNeverGuessed(t *testing.T) {
	for want, texts := range map[string][]string{
		"has twice":     {"2027-10-31T02:30@Europe/Paris", "2027-10-31T02:00[Europe/Paris]", "2027-04-04T01:45@Australia/Lord_Howe"},
		"skip":          {"2027-03-28T02:00@Europe/Paris", "2027-03-28T02:30+01:00[Europe/Paris]", "2011-12-30T12:00@Pacific/Apia"},
		"does not have": {"2027-07-01T09:30+01:00[Europe/Paris]", "2027-03-01T09:30+00:00@Europe/Paris", "2027-03-01T09:30+01[+02:00]"},
		"unknown time zone": {
			"2027-03-01T09:30@Europe/Atlantis", "2027-03-01T09:30+01:00[Europe/Atlantis]", "2027-03-01T09:30Z[Atlantis]",
			"2027-03-01T09:30@Local", "2027-03-01T09:30@localtime", "2027-03-01T09:30@europe/paris", "2027-03-01T09:30@Europe", "2027-03-01T09:30@GMT+1",
		},
		"with its zone": {
			"2027-03-01T09:30", "2027-03-01T09Z", "2027-03-01T09:30.5Z", "2027-02-29T09:30z", "2027-03-01T24:00Z", "2027-03-01T09:30+1",
			"2027-03-01T09:30+2400", "2027-03-01T09:30+01:", "2027-03-01T09:30[]", "2027-03-01T09:30[UTC", "2027-03-01T09:30Z\n",
		},
		"the year 0": {"0000-01-01T00:00@Europe/Paris"},
	} {
		for _, text := range texts {
			if v, err := Parse(DateTime, text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %s and %v, want %q", text, v, err, want)
			}
		}
	}
}

// TestEveryChangeOfEveryZonesClocks works out from the change itself which times near it come once, twice or never.
func TestEveryChangeOfEveryZonesClocks(t *testing.T) {
	changes := 0
	for name, read := range zones() {
		zone := read()
		for at := time.Date(1800, 1, 1, 0, 0, 0, 0, zone); ; {
			_, before := at.Zone()
			_, end := at.ZoneBounds()
			if end.IsZero() || end.Year() > 2027 {
				break
			}
			if !end.After(at) { // as ZoneBounds says on the last day of a leap year
				end = at.AddDate(0, 0, 1)
			}
			at = end
			_, after := at.Zone()
			if before == after {
				continue
			}
			changes++
			between := []int{before, after}
			if after > before {
				between = nil
			}
			low, high := min(before, after), max(before, after)
			for shift, want := range map[int][]int{low - 1: {before}, low: between, high - 1: between, high: {after}} {
				wall := at.UTC().Add(time.Duration(shift) * time.Second)
				if got := (writtenInstant{wall: wall}).offsetsIn(zone); !slices.Equal(got, want) {
					t.Errorf("%s in %s: got the offsets %v, want %v", wall.Format(wallClock), name, got, want)
				}
			}
		}
	}
	if changes < 20_000 {
		t.Errorf("the zones have only %d changes", changes)
	}
}
