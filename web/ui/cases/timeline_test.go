package cases

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/history"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/web/ui/caseview"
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
		{"decision.made", `{"gateway": "where", "taken": ["plan_hongkong"]}`, "At “Where to?”, the case went on to Plan Hongkong."},
		{"decision.made", `{"gateway": "where", "taken": null}`, "At “Where to?”, no way on was found."},
		{"steps.undone", `{"reopened": 4}`, "A decision that was set aside did not stand."},
		{
			"steps.undone",
			`{"steps": [{"execution": 7, "node": "book_hotel"}, {"node": "where"}, {"execution": 6, "node": "book_flight"}],
				"returned": [{"execution": 8, "node": "audit"}]}`,
			"Work that was set aside did not stand, and was undone: Book flight, Book hotel. " +
				"Work that was set aside no longer fits, but cannot be undone: Audit trip.",
		},
		{"timer.went_off", `{"activity": "audit", "values": 3}`, "{task} recorded: timer went off (Audit trip)."},
		{"case.moved", `null`, "{task} recorded: case moved."},
		{"activity.started", `{"activity": "confirm", "follows": 3, "assignee": "ann"}`, "{task} gave Confirm trip to ann."},
		{"activity.confirmed", `{"activity": "confirm", "as_guessed": true}`, "{task} confirmed the provisional result of Confirm trip."},
		{"rule.fired", `{"rule": "late", "fired": false}`, "The rule “late” had nothing to do."},
		{"rule.fired", `{"rule": "late", "fired": false, "failed": true}`, "The rule “late” failed."},
		{"notification.sent", `{"rule": "late", "to": "agents"}`, "The rule “late” notified agents."},
		{"start.settled", `{"rule": "late", "case": "7"}`, "The rule “late” started another case."},
		{"timer.set", `{"rule": "late", "due": "2027-03-01T09:00:00Z"}`, "The timer of the rule “late” was set for 1 Mar 2027, 09:00 UTC."},
	} {
		e := history.Event{Type: c[0], Actor: "{task}"} // a name is never taken for a placeholder
		if err := json.Unmarshal([]byte(c[1]), &e.Data); err != nil {
			t.Fatal(err)
		}
		if got := (narrator{caseview.Subject{Process: p}}).tell(e).sentence; got != c[2] {
			t.Errorf("got %q, want %q", got, c[2])
		}
	}
}

func TestEveryTypeOfEventHasItsSentence(t *testing.T) {
	files, errCase := filepath.Glob("../../../internal/casefile/*.go")
	parts, errParts := filepath.Glob("../../../internal/casefile/*/*.go")
	if errCase != nil || errParts != nil || len(files) == 0 {
		t.Fatal(files, errCase, errParts)
	}
	declared := regexp.MustCompile(`Type\(\) string +{ return "(.+)" }`)
	for _, file := range append(files, parts...) {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range declared.FindAllSubmatch(source, -1) {
			if _, told := tellings[string(match[1])]; !told {
				t.Errorf("the timeline has no sentence for %s", match[1])
			}
		}
	}
}
