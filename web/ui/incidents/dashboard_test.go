package incidents

import (
	"testing"
	"time"
)

func TestATimeToRecoverIsNeverCutShort(t *testing.T) {
	for text, want := range map[string]string{
		"0s": "0 s", "300ms": "1 s", "59.2s": "1 min", "94s": "1 min 34 s", "35m": "35 min", "59m59.5s": "1 h",
		"1h0m1s": "1 h 1 min", "23h59m30s": "1 d", "49h1m": "2 d 2 h", "9600h": "400 d",
	} {
		d, err := time.ParseDuration(text)
		if got := atMost(d); err != nil || got != want {
			t.Errorf("%s: got %q (%v), want %q", text, got, err, want)
		}
	}
}
