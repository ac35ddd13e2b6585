package caseview

import (
	"fmt"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

// Took says how long an execution ran, or has run so far. That is not known of one whose engine reported only its end.
func Took(e cases.Execution) string {
	switch {
	case e.EndedAt == nil:
		return lasting(time.Since(e.StartedAt)) + " so far"
	case !e.EndedAt.After(e.StartedAt):
		return "Not known"
	default:
		return lasting(e.EndedAt.Sub(e.StartedAt))
	}
}

// lasting writes a duration in its two largest units.
func lasting(d time.Duration) string {
	const day = 24 * time.Hour
	seconds, minutes, hours := d.Round(time.Second), d.Round(time.Minute), d.Round(time.Hour)
	switch {
	case d < time.Second:
		return "Under 1 s"
	case seconds < time.Minute:
		return fmt.Sprintf("%d s", seconds/time.Second)
	case seconds < time.Hour:
		return fmt.Sprintf("%d min %d s", seconds/time.Minute, seconds%time.Minute/time.Second)
	case minutes < day:
		return fmt.Sprintf("%d h %d min", minutes/time.Hour, minutes%time.Hour/time.Minute)
	default:
		return fmt.Sprintf("%d d %d h", hours/day, hours%day/time.Hour)
	}
}
