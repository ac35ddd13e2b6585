package ui_test

import (
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const claimValues = `{"secret": "For managers", "story": "\nOne\r\ntwo", "amount": "77.70", "items": 3,
	"seen": "2027-03-01T09:30:00.25+08:00", "extra": {"n": 9007199254740993}}`

// startTask starts an activity from the worklist and returns the address of its form.
func (b *browser) startTask(r run, activity string) string {
	return b.post(r.path+"/executions", "activity", activity).Header.Get("Location")
}

func TestTypedValuesArriveExactly(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineClaim(), `{}`), s.signedIn(accounts.Worker, "clerks")
		b.post(b.startTask(r, "enter"), "value.story", " One\r\ntwo ", "value.amount", " 12345678901234567890.10 ",
			"value.items", "9007199254740993", "value.urgent", "false", "value.kind", "Fire", "value.day", "2027-03-01",
			"value.seen", "2027-03-01T09:30", "value.extra", `{ "n": 1.10 }`, "value.reason", " ").goesTo("/tasks")
		r.wantOutputs(1, `{"amount":"12345678901234567890.10","day":"2027-03-01","extra":{"n":1.10},"items":9007199254740993,`+
			`"kind":"Fire","seen":"2027-03-01T09:30:00Z","story":" One\ntwo ","urgent":false}`)
	})
}

func TestPrefilledValuesSurviveOrAreCleared(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineClaim(), claimValues), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		p := b.get(form)
		p.is(http.StatusOK, `value="2027-03-01T01:30:00"`, "Seen (UTC)", `value="3"`, `inputmode="decimal"`)
		p.is(http.StatusOK, `value="77.70"`) // a start value of a field that it only writes
		p.lacks("For managers", "Private remark")

		b.post(form, "value.story", "\r\nOne\r\ntwo", "value.amount", "5", "value.items", "",
			"value.seen", "2027-03-01T01:30", "value.extra", "{\r\n  \"n\": 9007199254740993\r\n}").goesTo("/tasks")
		r.wantOutputs(1, `{"amount":"5","extra":{"n":9007199254740993},"items":null,`+
			`"seen":"2027-03-01T09:30:00.25+08:00","story":"\nOne\r\ntwo"}`)
		record := b.get(form)
		record.is(http.StatusOK, "What was submitted", "1 Mar 2027, 09:30:00.25 UTC+08:00")
		record.lacks("For managers", "<textarea")
	})
}

func TestRefusedFormNamesEveryFaultAndKeepsInput(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineClaim(), `{}`), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		b.post(form, "value.story", "A long story", "value.items", "1.5", "value.extra", "{oops", "reason", "Unsure").is(
			http.StatusUnprocessableEntity, "“Amount” is required", "“Items” must be a whole number", "“Extra” must be JSON",
			`id="field-value.items-fault"`, "A long story", `value="1.5"`, "{oops", "Unsure")
		r.wantOutputs(1, `{}`)

		p := b.post(form+"/abort", "value.story", "A long story", "suspects", "items")
		p.is(http.StatusUnprocessableEntity, `id="field-reason-fault"`, "A long story", `value="items" checked`)
		p.lacks("field-value.reason-fault")
		b.post(form+"/abort", "reason", "No papers").goesTo("/tasks")
	})
}

func TestCancelledTaskKeepsInput(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineClaim(), `{}`), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		operator := s.signedIn(accounts.Operator)
		operator.get(form).lacks("<textarea")
		operator.post(form + "/release").goesTo("/tasks")
		p := b.post(form, "value.story", "A long story", "value.amount", "5")
		p.is(http.StatusConflict, "was released", "A long story")
		p.lacks(">Submit<")
	})
}

func TestLateCommitAndRedoAreExplained(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.define(examples.Travel), `{}`), s.signedIn(accounts.Worker, "agents", "travellers")
		r.do("choose_date", `{"date": "2027-03-01"}`)
		r.do("choose_destination", `{"destination": "Hongkong"}`)
		r.do("plan_hongkong", `{}`)
		r.do("choose_amusement", `{"amusement": "Sailing"}`)
		r.do("confirm", `{}`)
		form := b.startTask(r, "book_hotel")
		r.report("amusement")
		r.rollBack(4)
		b.get(b.startTask(r, "choose_amusement")).is(http.StatusOK, "sent back", "chose to go back to this task")
		b.post(form, "value.hotel", "Park Gate", "value.hotel_fees", "400").goesTo(form)
		b.get(form).is(http.StatusOK, "did not enter the document", "Park Gate")
	})
}

func TestChoicesAndUndeclaredWrites(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Worker, "clerks")
		closed, filed := s.begin(s.defineClaim(), `{}`), s.begin("claim", claimValues)
		for _, r := range []run{closed, filed} {
			r.do("enter", `{"amount": 5}`)
			r.do("pay", `{}`)
		}
		b.get("/tasks").is(http.StatusOK, "Anything else?", "Close the claim")
		b.post(closed.path+"/choices", "gateway", "again", "to", "end").goesTo("/tasks")

		form := b.startTask(filed, "file")
		b.get(form).lacks("For managers")
		b.post(form, "value.amount", "5", "value.receipt", "R1").goesTo("/tasks")
		filed.wantOutputs(3, `{"receipt":"R1"}`)
	})
}
