package process

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a definition means the same on a machine with no zone files

	"github.com/robfig/cron/v3"
)

// schedule is a cron schedule in a time zone.
type schedule struct {
	spec *cron.SpecSchedule // in UTC, standing in for the wall clock
	zone *time.Location
}

func parseSchedule(spec, zone string) (*schedule, error) {
	if first, rest, _ := strings.Cut(spec, " "); zone == "" && strings.Contains(first, "TZ=") {
		_, zone, _ = strings.Cut(first, "=")
		spec = rest
	}
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		return nil, fmt.Errorf("has the unknown time zone %s; use a name such as Europe/Berlin", quoted(zone))
	}
	if strings.Contains(spec, "TZ=") {
		return nil, errors.New("names its time zone twice")
	}
	parsed, err := cron.ParseStandard("CRON_TZ=UTC " + spec)
	fields, ok := parsed.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil, fmt.Errorf(`must be five cron fields, such as "30 8 * * 1-5", not %s`, quoted(spec))
	}
	if fields.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, fmt.Errorf("is %s, a day that never comes", quoted(spec))
	}
	return &schedule{fields, location}, nil
}

// next returns the first time on the schedule after from, or zero.
//
// A time of day happens once a day whatever the clocks do: one that they skip
// comes just after the jump, and one that they repeat comes only once. A
// schedule for every hour follows real time instead.
func (s *schedule) next(from time.Time) time.Time {
	const everyHour = 1<<24 - 1
	if s.spec.Hour&everyHour == everyHour {
		zoned := *s.spec
		zoned.Location = s.zone
		return zoned.Next(from)
	}
	// An hour or two back, in case the wall clock has jumped over something that is still to come.
	earliest := inZone(from.In(s.zone), time.UTC).Add(-2 * time.Hour)
	for wall := s.spec.Next(earliest); !wall.IsZero(); wall = s.spec.Next(wall) {
		due := inZone(wall, s.zone)
		if skipped := wall.Sub(inZone(due, time.UTC)); skipped > 0 {
			due = due.Add(skipped)
		}
		if due.After(from) {
			return due
		}
	}
	return time.Time{}
}

// inZone returns the time at which clocks in zone show what t shows in its own.
func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

var leadingDays = regexp.MustCompile(`^(\d{1,4})d(.*)$`)

// ParseDelay reads a length of time such as 90s, 2h or 1d12h. A day is 24 hours.
// Its error completes a sentence that begins with what the delay is of.
func ParseDelay(text string) (time.Duration, error) {
	rest, days := text, 0
	if m := leadingDays.FindStringSubmatch(text); m != nil {
		days, _ = strconv.Atoi(m[1])
		rest = "0s" + m[2]
	}
	delay, err := time.ParseDuration(rest)
	if total := delay + time.Duration(days)*24*time.Hour; err == nil && delay >= 0 && total > 0 {
		return total, nil
	}
	return 0, fmt.Errorf("must be a length of time such as 30m, 2h or 3d, not %s", quoted(text))
}
