package ui_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestTheWorklistIsByGroupAndALostRaceIsExplained(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks", "post room")
		s.begin("invoice", `{}`)
		s.invoice().do("enter", `{"net": 1}`)
		b.get("/tasks").is(http.StatusOK, "For clerks", "For post room")
		b.get("/tasks?group=post+room").lacks("Enter amounts")
		b.get("/tasks?group=managers").lacks("Review invoice")

		r.start("enter")
		b.post(r.path+"/executions", "activity", "enter").goesTo("/tasks")
		b.get("/tasks").is(http.StatusOK, `data-tone="warning"`, "no longer waiting", "by boss")
	})
}

func TestAnEnginesUnassignedTaskIsClaimed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineClaim()
		token, err := s.Accounts.CreateToken(t.Context(), "robot", accounts.Engine, nil)
		s.check(err)
		s.callAPI(token, http.MethodPost, "/api/v1/events", `{"specversion": "1.0", "id": "1", "source": "engine", "subject": "C-1",
			"type": "backstitch.activity.started", "data": {"definition": "claim", "activity": "enter", "execution": "a"}}`).is(http.StatusOK)
		b := s.signedIn(accounts.Worker, "clerks")
		claim := regexp.MustCompile(`/cases/[^/"]+/executions`).FindString(b.get("/tasks").html)
		b.post(claim, "activity", "enter").goesTo(claim + "/1")
		b.get("/tasks").is(http.StatusOK, "Claimed by you", "Nothing is waiting")
	})
}

func TestAmbiguousValuesAreAskedAbout(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "enter")
		typed := []string{"value.rate", "1.300", "value.net", "1,300", "value.tax", "1\u00a0300,5", "value.due", "03/04/2027"}
		asked := b.post(form, typed...)
		asked.is(http.StatusUnprocessableEntity, "1 point 300", `value="1300"`, "3 April 2027", "4 March 2027")
		asked.lacks("reading.rate", "reading.tax", " checked")

		typed = append(typed, "reading.due", "2027-04-03")
		b.post(form, append(typed, "reading.net", "99")...).is(http.StatusUnprocessableEntity, `value="2027-04-03" checked`)
		b.post(form, append(typed, "reading.net", "1300")...).goesTo("/tasks")
		r.wantOutputs(2, `{"due":"2027-04-03","net":"1300","rate":"1.300","tax":"1300.5"}`)

		b.post("/cases/new", "definition", "invoice", "value.margin", "2.500").is(http.StatusUnprocessableEntity, "2 point 500")
		r.report("net")
		s.signedIn(accounts.Operator).post(r.path+"/incidents/1/correct", "version", "3", "value.net", "2,500").
			is(http.StatusUnprocessableEntity, "2 point 500")
	})
}

func TestTotalsAreExactAndStayInsideTheTask(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		b := s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(s.invoice(), "enter")
		b.get(form).lacks("Profit")
		b.header.Set("Accept", "application/json")
		b.post(form+"/draft", "value.net", "0,1", "value.tax", "9 007 199 254 740 993.2", "value.margin", "5").is(http.StatusOK,
			`[{"key":"gross","text":"9007199254740993.3"},{"key":"price","text":"9007199254740993.3"}]`)
		b.post(form+"/draft", "value.net", "1,300", "value.tax", "2").is(http.StatusOK, `{"key":"gross","text":"—"}`)
	})
}

func TestARedoShowsWhatChangedAndOffersTheEarlierAnswers(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.invoice(), s.signedIn(accounts.Worker, "clerks")
		r.do("enter", `{"net": "2.500", "note": "As agreed"}`)
		r.report("supplier")
		r.rollBack(1)
		r.do("register", `{"supplier": "Ink Works"}`)
		form := b.startTask(r, "enter")
		p := b.get(form)
		p.is(http.StatusOK, "This task relied on", "What has changed", "Paper Mill", "Ink Works", "As agreed")
		p.lacks(`value="2.500"`, "As agreed</textarea>", "It looks wrong.")

		b.post(form+"/draft", "value.rate", "1.300", "value.note", "New", "reuse", "net").goesTo(form + "#field-value.net")
		b.get(form).is(http.StatusOK, `value="2.500" checked`, "New</textarea>")
	})
}
