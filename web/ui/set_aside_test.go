package ui_test

import (
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var backToTheForm = cases.PlanRequest{Remedy: recovery.Rollback, Point: 1, Undo: recovery.IfChanged}

// overpaidDelegate has done all but the last task, and its amount is reported. Execution 3 paid that.
func (s *site) overpaidDelegate() run {
	r := s.begin(s.defineFile("../../internal/demo/conference.yaml"), `{}`)
	r.do("register", `{"delegate": "<b>Ann</b>", "arrival": "2027-05-10", "diet": "Vegan", "amount": "600"}`)
	r.do("hotel", `{"room": "214"}`)
	r.do("advance", `{"transfer": "TR-SECRET"}`)
	r.do("dinner", `{"table": 7}`)
	r.do("invite", `{}`)
	r.report("amount")
	return r
}

func (r run) compensated(execution int) {
	r.t.Helper()
	_, err := r.Cases.Compensate(r.t.Context(), boss, r.id, execution, cases.Outcome{Result: casefile.Done})
	r.check(err)
}

func (s *site) wantTablesToFollowTheLog() {
	s.t.Helper()
	_, err := s.CaseLog.Verify(s.t.Context(), func(id, what string) { s.t.Errorf("case %s: %s", id, what) })
	s.check(err)
}

var inlineTag, anyTag = regexp.MustCompile(`</?(span|strong|a)\b[^>]*>`), regexp.MustCompile(`<[^>]*>`)

// says looks for sentences in the text of a page, across its markup.
func (p page) says(sentences ...string) {
	p.t.Helper()
	text := html.UnescapeString(anyTag.ReplaceAllString(inlineTag.ReplaceAllString(p.html, ""), " "))
	text = strings.Join(strings.Fields(text), " ")
	for _, sentence := range sentences {
		if !strings.Contains(text, sentence) {
			p.t.Errorf("%s does not say %q:\n%s", p.Request.URL.Path, sentence, text)
		}
	}
}

func TestSavingsGrowAsSetAsideWorkStands(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, viewer := s.overpaidDelegate(), s.signedIn(accounts.Viewer)
		r.apply(1, backToTheForm)
		viewer.get("/dashboard").says("Tasks saved 0", "Compensations saved 0")
		s.wantTablesToFollowTheLog()

		r.do("register", `{"delegate": "<b>Ann</b>", "arrival": "2027-05-10", "diet": "Vegan", "amount": "60"}`)
		viewer.get("/dashboard").says("Tasks saved 1", "Compensations saved 1")
		s.wantTablesToFollowTheLog()

		r.compensated(3)
		r.do("advance", `{"transfer": "TR-2"}`)
		viewer.get("/dashboard").says("Tasks saved 3", "Compensations saved 2", "Work kept 60%")
		viewer.get(r.path+"/plans/1").says(
			"Redone, because Travel advance went from 600 to 60.", "Saved against a rewind 3 tasks and 2 compensations")
		s.wantTablesToFollowTheLog()
	})
}

func TestAnErasedPlanKeepsItsOutcomesAndNoValue(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.overpaidDelegate()
		r.apply(1, backToTheForm)
		r.do("register", `{"delegate": "<b>Ann</b>", "arrival": "2027-05-10", "diet": "Vegan", "amount": "60.75"}`)
		r.compensated(3)
		r.do("advance", `{"transfer": "TR-2"}`)
		r.do("check", `{}`)
		_, err := s.Cases.Erase(t.Context(), boss, r.id)
		s.check(err)

		record := s.signedIn(accounts.Viewer).get(r.path + "/plans/1")
		record.says("It read “Travel advance”, which has changed.", "3 tasks and 2 compensations")
		record.lacks("60.75", "went from")
		s.wantTablesToFollowTheLog()
	})
}

func TestAPlanStaysARecordWhenALaterOneUndoesWhatItSetAside(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, viewer := s.overpaidDelegate(), s.signedIn(accounts.Viewer)
		r.apply(1, backToTheForm)
		r.report()
		plan, err := s.Cases.Propose(t.Context(), boss, r.id, 2, cases.PlanRequest{Remedy: recovery.Cancel})
		s.check(err)
		_, err = s.Cases.Approve(t.Context(), boss, r.id, *plan.ID, cases.Approval{Note: "Go.", AcceptIrreversible: true})
		s.check(err)
		for _, execution := range []int{4, 3, 2} {
			r.compensated(execution)
		}
		record := viewer.get(r.path + "/plans/1")
		record.says("Audit record", "Reserve room The case is cancelled. What followed is in plan 2.")
		record.lacks("At stake:", "Stood", "Saved against")
		s.wantTablesToFollowTheLog()
	})
}

func TestIrreversibleWorkThatDiffersIsOnTheRecord(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, viewer := s.overpaidDelegate(), s.signedIn(accounts.Viewer)
		r.apply(1, backToTheForm)
		viewer.get(r.path + "/plans/1").says("At stake: Send visa letter.")
		r.do("register", `{"delegate": "<b>Ann</b>", "arrival": "2027-05-11", "diet": "Vegan", "amount": "600"}`)
		r.compensated(2)
		r.do("hotel", `{"room": "215"}`)

		viewer.get(r.path+"/plans/1").says("Not as planned Send visa letter: stands, but differs",
			"It cannot be undone, although Arrival went from 10 May 2027 to 11 May 2027.")
		viewer.get(r.path).says("no longer fits, but cannot be undone: Send visa letter.", "was undone: Reserve room.")
		s.wantTablesToFollowTheLog()
	})
}

func TestAPlanThatIsMadeAgainKeepsItsTiming(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.overpaidDelegate(), s.signedIn(accounts.Operator)
		_, err := s.Cases.Propose(t.Context(), boss, r.id, 1, backToTheForm)
		s.check(err)
		s.signedIn(accounts.Viewer).get(r.path + "/plans/1").lacks("Undo it all now")
		operator.get(r.path + "/plans/1")
		operator.post(r.path+"/plans/1/again", "undo", "later").is(http.StatusUnprocessableEntity)
		operator.post(r.path+"/plans/1/again", "keep", "2").goesTo(r.path + "/plans/2")
		operator.get(r.path+"/plans/2").says("Pinned", "It sets 3 tasks aside", "Undo it all now")

		operator.post(r.path+"/plans/2/again", "undo", "now").goesTo(r.path + "/plans/3")
		operator.post(r.path+"/plans/3/again", "keep", "5").goesTo(r.path + "/plans/4")
		operator.get(r.path+"/plans/4").says("undo 3 tasks and redo 3 tasks", "Undo only what changes")
	})
}

func TestTheCaseSaysWhatIsSetAside(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.overpaidDelegate()
		r.apply(1, backToTheForm)
		shown := s.signedIn(accounts.Viewer).get(r.path)
		shown.says("It has 4 finished tasks set aside", "What Reserve room wrote is set aside",
			"It sets aside Reserve room, Pay advance, Order dinner, Send visa letter.")
		shown.is(http.StatusOK, `data-node="invite" data-mark="at-stake"`, `data-node="hotel" data-mark="if-changed"`)

		worker := s.signedIn(accounts.Worker, "office")
		room := worker.get(r.path + "/executions/2")
		room.says("This task is set aside")
		room.lacks("set_aside", "Vegan")
		worker.get(worker.startTask(r, "register")).lacks("TR-SECRET", "<b>Ann")
	})
}

const openForm = `
key: open
fields: [{key: at, type: datetime}, {key: rate, type: decimal}, {key: town, type: text}, {key: remark, type: text}]
activities: [{key: enter}, {key: use, reads: [town], writes: []}]
flows: [{from: start, to: enter}, {from: enter, to: use}, {from: use, to: end}]`

func TestAnswersThatAreLeftAloneAreWrittenAsTheyStood(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.begin(s.define([]byte(openForm)), `{"remark": "Given"}`)
		r.do("enter", `{"at": "2027-03-01T09:30:00.5+02:00", "rate": "1.300", "town": "Bren", "remark": null}`)
		r.report("town")
		r.apply(1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"town": "Bern"}`)})
		r.report("rate")
		r.apply(2, backToTheForm)

		clerk := s.signedIn(accounts.Worker)
		form := clerk.startTask(r, "enter")
		clerk.get(form).is(http.StatusOK, `value="2027-03-01T07:30:00"`, `value="1.300"`, "Bern</textarea>")
		clerk.get(form).says("Look first at: rate at (UTC)", "Before this task: Given")
		clerk.openTab(form).send("", "value.at", "2027-03-01T07:30:00", "value.town", "Bern").goesTo("/tasks")
		r.wantOutputs(2, `{"at":"2027-03-01T09:30:00.5+02:00","rate":"1.300","remark":null,"town":"Bern"}`)
	})
}

const guessedRate = `
key: guessed
fields: [{key: sum, type: integer}, {key: rate, type: integer}]
activities:
  - {key: enter, reads: [], writes: [sum]}
  - {key: quote, reads: [sum], writes: [rate]}
  - {key: sign, reads: [sum], writes: []}
  - {key: book, reads: [rate], writes: []}
  - {key: file, reads: [], writes: []}
flows:
  - {from: start, to: enter}
  - {from: enter, to: quote}
  - {from: quote, to: sign}
  - {from: sign, to: book}
  - {from: book, to: file}
  - {from: file, to: end}`

func TestAChangeThatWasAGuessSaysSo(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r := s.begin(s.define([]byte(guessedRate)), `{}`)
		r.do("enter", `{"sum": 1}`)
		r.do("quote", `{"rate": 5}`)
		r.do("sign", `{}`)
		r.do("book", `{}`)
		r.report("sum")
		r.apply(1, backToTheForm)
		r.do("enter", `{"sum": 2}`)
		r.fail("quote")
		r.apply(2, cases.PlanRequest{Remedy: recovery.Defer, Fields: s.input(`{"rate": 6}`)})
		r.do("sign", `{}`)
		s.signedIn(accounts.Viewer).get(r.path + "/plans/1").says("rate went from 5 to 6 Provisional.")
		s.wantTablesToFollowTheLog()
	})
}

func TestTheDemoHasARecoveryUnderWay(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.check(demo.LoadConference(t.Context(), s.Store, boss))
		operator := s.signedIn(accounts.Operator)
		operator.get("/dashboard").says("Tasks saved 4", "Compensations saved 3")
		operator.get("/compensations").says("Undo Pay advance", "CONF-2")
		s.wantTablesToFollowTheLog()
	})
}
