package ui

import (
	"encoding/json"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/process"
)

func TestEventsAreToldInSentences(t *testing.T) {
	def, err := process.Parse(examples.Travel)
	if err != nil {
		t.Fatal(err)
	}
	p, err := process.Compile(def)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"activity.committed", `{"activity": "book_hotel", "values": {"hotel": "x"}}`, "{task} finished Book hotel, and wrote Hotel."},
		{"activity.aborted", `{"activity": "confirm", "will_retry": true}`, "An attempt at Confirm trip failed. The engine will try again."},
		{"activity.assigned", `{"activity": "confirm", "assignee": ""}`, "Confirm trip was offered to its group again."},
		{"decision.made", `{"gateway": "where", "flows": [5]}`, "At “Where to?”, the case went on to Plan Hongkong."},
		{"decision.made", `{"gateway": "where", "flows": null}`, "At “Where to?”, no way on was found."},
		{"timer.went_off", `{"activity": "audit", "values": 3}`, "{task} recorded: timer went off (Audit trip)."},
		{"case.erased", `null`, "{task} recorded: case erased."},
	} {
		e := cases.Event{Type: c[0], Actor: "{task}"} // a name is never taken for a placeholder
		if err := json.Unmarshal([]byte(c[1]), &e.Data); err != nil {
			t.Fatal(err)
		}
		if got := (subject{Process: p}).tell(e).sentence; got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}
