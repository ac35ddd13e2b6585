package caseview

import (
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/cases"
)

func TestTook(t *testing.T) {
	start := time.Unix(0, 0)
	for d, want := range map[time.Duration]string{
		0:                          "Not known",
		time.Millisecond:           "Under 1 s",
		59600 * time.Millisecond:   "1 min 0 s",
		94 * time.Second:           "1 min 34 s",
		150 * time.Minute:          "2 h 30 min",
		24*time.Hour - time.Second: "1 d 0 h",
		50 * time.Hour:             "2 d 2 h",
	} {
		if got := Took(cases.Execution{StartedAt: start, EndedAt: new(start.Add(d))}); got != want {
			t.Errorf("%v reads %q, want %q", d, got, want)
		}
	}
}
