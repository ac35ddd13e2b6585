package spell

import "testing"

func TestHint(t *testing.T) {
	known := []string{"key", "reads", "writes", "description", "hotel", "hotel_fees", "to"}
	for word, want := range map[string]string{
		"raeds": "reads", "read": "reads", "WRITES": "writes", "desc": "description", "hotelFees": "hotel_fees",
		"hotle": "hotel", "too": "to", "x": "", "flight": "", "": "",
	} {
		if want != "" {
			want = suggest(want)
		}
		if got := Hint(word, known); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
}
