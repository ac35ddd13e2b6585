package expr

import (
	"math"
	"time"
)

// instant is a date or a datetime. A date stands for its midnight in UTC.
type instant struct {
	time.Time
	isDate bool
}

func (i instant) String() string {
	if i.isDate {
		return i.Format(time.DateOnly)
	}
	return i.Format(time.RFC3339Nano)
}

func readInstant(s string) any {
	layout := time.RFC3339
	if len(s) == len(time.DateOnly) {
		layout = time.DateOnly
	}
	// With no location given, an offset could take on the machine's zone and its summer time.
	t, err := time.ParseInLocation(layout, s, time.UTC)
	if err != nil {
		return nil
	}
	return instant{t, layout == time.DateOnly}
}

// toInstant also reads text, since that is the only way for JSON to hold a date.
func toInstant(v any) any {
	switch v := v.(type) {
	case instant:
		return v
	case string:
		return readInstant(v)
	}
	return nil
}

func toDuration(v any) any {
	switch v := v.(type) {
	case time.Duration:
		return v
	case string:
		if d, err := time.ParseDuration(v); err == nil {
			return possible(d)
		}
	}
	return nil
}

// possible returns d, or null if it is what an overflow leaves behind.
func possible(d time.Duration) any {
	if d == math.MinInt64 || d == math.MaxInt64 {
		return nil
	}
	return d
}

func calculateTimes(symbol string, a, b any) any {
	if _, ok := b.(instant); ok && symbol == "+" {
		a, b = b, a
	}
	x, isInstant := a.(instant)
	if y, ok := b.(instant); ok && isInstant && symbol == "-" {
		return possible(x.Sub(y.Time))
	}
	shift, ok := b.(time.Duration)
	switch {
	case !ok || (symbol != "+" && symbol != "-"):
		return nil
	case symbol == "-":
		shift = -shift
	}
	if isInstant {
		return instant{x.Add(shift), x.isDate && shift%(24*time.Hour) == 0}
	}
	if d, ok := a.(time.Duration); ok && (d+shift > d) == (shift > 0) {
		return possible(d + shift)
	}
	return nil
}
