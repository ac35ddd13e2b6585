package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const descriptive = `<definitions><process id="visit">
	<startEvent id="s"/><task id="greet" name="Greet"/><exclusiveGateway id="x" default="no"/><task id="tour" name="Give a tour"/><endEvent id="e"/>
	<sequenceFlow sourceRef="s" targetRef="greet"/><sequenceFlow sourceRef="greet" targetRef="x"/><sequenceFlow sourceRef="tour" targetRef="e"/>
	<sequenceFlow sourceRef="x" targetRef="tour"><conditionExpression>There is time</conditionExpression></sequenceFlow>
	<sequenceFlow id="no" name="Say goodbye" sourceRef="x" targetRef="e"/>
</process></definitions>`

func TestDescriptiveModelRunsFromTheWorklist(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		admin := accounts.Actor{ID: "setup", Name: "setup", Role: accounts.Admin}
		_, err := s.Definitions.Import(t.Context(), admin, []byte(descriptive), nil)
		s.check(err)
		b := s.signedIn(accounts.Admin)
		path := b.post("/cases/new", "definition", "visit").Header.Get("Location")
		for _, activity := range []string{"greet", "tour"} {
			b.post(b.post(path+"/executions", "activity", activity).Header.Get("Location")).goesTo("/tasks")
			if activity == "greet" {
				b.get("/tasks").is(http.StatusOK, "Give a tour", "Say goodbye")
			}
		}
		b.get(path).is(http.StatusOK, "Completed")

		const overlay = "/definitions/visit/overlay"
		b.get(overlay).is(http.StatusOK, "File: unknown", "Use what recent cases show: none")
		b.post(overlay, "reads.tour", `guest, "a, b"`, "seen.writes.tour", "on", "effect.tour", "irreversible").goesTo(overlay)
		b.get(overlay).is(http.StatusOK, "version 2", `value="guest, &#34;a, b&#34;"`, `value="none"`)
		b.post(overlay, "type.guest", "choice").is(http.StatusUnprocessableEntity, "needs options")
		s.signedIn(accounts.Operator).get(overlay).is(http.StatusForbidden)
	})
}
