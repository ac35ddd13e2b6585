package kit

import "time"

// LocalTime is the text of a datetime-local control, which the pages take to be in UTC.
const LocalTime = "2006-01-02T15:04:05"

// WithZone turns a datetime-local control's text into RFC 3339, and leaves any other as it is.
func WithZone(text string) string {
	for _, layout := range []string{LocalTime, "2006-01-02T15:04"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.Format(time.RFC3339Nano)
		}
	}
	return text
}
