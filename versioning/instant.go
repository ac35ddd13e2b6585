package versioning

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

const hoursAndMinutes = `(?:[01]\d|2[0-3]):[0-5]\d`

var (
	// rfc3339 refuses what time.Parse lets through and other programs cannot read:
	// a one-digit hour, a decimal comma, an offset such as +24:60.
	rfc3339 = regexp.MustCompile(`^.{10}T\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]` + hoursAndMinutes + `)$`)

	// engineInstant has the zone in brackets as Java and RFC 9557 write it, or after an @ as FEEL does.
	engineInstant = regexp.MustCompile(`^(?P<date>\d{4}-\d\d-\d\d)[Tt](?P<minute>\d\d:\d\d)(?:(?P<second>:\d\d)(?P<fraction>\.\d+)?)?` +
		`(?P<offset>[Zz]|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?` +
		`(?:\[!?(?P<bracketed>[\w/+:-]{1,64})\]|@(?P<feel>[\w/+:-]{1,64}))?$`)

	// fixedZone is the name of a zone that is only an offset.
	fixedZone = regexp.MustCompile(`^(?:UTC|GMT)?([+-]` + hoursAndMinutes + `)$`)
)

const wallClock = "2006-01-02T15:04:05"

// ParseInstant reads a time in any way that a [DateTime] may be written.
// Its errors complete a sentence that begins with the time's name.
func ParseInstant(text string) (time.Time, error) {
	normal, err := normalInstant(text)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, normal)
}

// normalInstant returns RFC 3339, with the fraction of a second as it was written.
// It refuses a text that could mean more than one instant, or none.
func normalInstant(text string) (string, error) {
	if _, err := time.Parse(time.RFC3339, text); err == nil && rfc3339.MatchString(text) {
		return text, nil
	}
	written, ok := splitInstant(text)
	if !ok {
		return "", mustBe("a date and time with its zone, such as 2027-03-01T09:30:00Z", text)
	}
	t, err := written.instant()
	if err != nil {
		return "", err
	}
	if _, offset := t.Zone(); offset%60 != 0 { // as before standard time, which RFC 3339 cannot write
		t = t.UTC()
	}
	if t.Year() < 0 {
		return "", mustBe("in the year 0 or later", text)
	}
	return t.Format(wallClock) + written.fraction + t.Format("Z07:00"), nil
}

// writtenInstant is the parts of a text. It has an offset, a zone or both.
type writtenInstant struct {
	// wall is what the clock shows, held as a time in UTC.
	wall                   time.Time
	fraction, offset, zone string
}

func splitInstant(text string) (w writtenInstant, ok bool) {
	match := engineInstant.FindStringSubmatch(text)
	if match == nil {
		return w, false
	}
	part := func(name string) string { return match[engineInstant.SubexpIndex(name)] }
	wall, err := time.Parse(wallClock, part("date")+"T"+part("minute")+cmp.Or(part("second"), ":00"))
	w = writtenInstant{wall, part("fraction"), strings.ToUpper(part("offset")), part("bracketed") + part("feel")}
	return w, err == nil && w.offset+w.zone != ""
}

func (w writtenInstant) instant() (time.Time, error) {
	if w.zone == "" {
		return w.atOffset(secondsOf(w.offset)), nil
	}
	zone := zoneNamed(w.zone)
	if zone == nil {
		return time.Time{}, fmt.Errorf("has the unknown time zone %q; use a name such as Europe/Paris", w.zone)
	}
	offsets, wall := w.offsetsIn(zone), w.wall.Format(wallClock)
	switch {
	case w.offset == "Z": // which by RFC 9557 gives the instant, and says nothing of the zone's clocks
		return w.wall, nil
	case len(offsets) == 0:
		return time.Time{}, fmt.Errorf("is %s, a time that the clocks of %s skip", wall, w.zone)
	case w.offset == "" && len(offsets) > 1:
		return time.Time{}, fmt.Errorf("is %s, a time that %s has twice; give its offset too", wall, w.zone)
	case w.offset == "":
		return w.atOffset(offsets[0]), nil
	case !slices.Contains(offsets, secondsOf(w.offset)):
		return time.Time{}, fmt.Errorf("has the offset %s, which %s does not have at %s", w.offset, w.zone, wall)
	default:
		return w.atOffset(secondsOf(w.offset)), nil
	}
}

func (w writtenInstant) atOffset(seconds int) time.Time {
	return w.wall.Add(-time.Duration(seconds) * time.Second).In(time.FixedZone("", seconds))
}

// offsetsIn returns each offset at which a zone's clocks show the time. [time.Date] would pick one, even if there is none.
func (w writtenInstant) offsetsIn(zone *time.Location) (offsets []int) {
	// No offset is as long as a day, and no zone changes twice within one.
	for days := -1; days <= 1; days++ {
		_, nearby := w.wall.AddDate(0, 0, days).In(zone).Zone()
		if _, actual := w.atOffset(nearby).In(zone).Zone(); actual == nearby && !slices.Contains(offsets, actual) {
			offsets = append(offsets, actual)
		}
	}
	return offsets
}

// secondsOf reads an offset that has matched: Z, +01, +0100 or +01:00.
func secondsOf(offset string) int {
	if offset == "Z" {
		return 0
	}
	digits := strings.ReplaceAll(offset, ":", "")
	length, _ := time.ParseDuration(digits[:3] + "h" + cmp.Or(digits[3:], "0") + "m") // the sign is that of the whole
	return int(length.Seconds())
}

// zoneNamed returns nil if there is no such zone.
func zoneNamed(name string) *time.Location {
	if fixed := fixedZone.FindStringSubmatch(name); fixed != nil {
		return time.FixedZone(name, secondsOf(fixed[1]))
	}
	if read, known := zones()[name]; known {
		return read()
	}
	return nil
}
