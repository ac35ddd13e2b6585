package ui_test

import (
	"net/http"
	"regexp"
	"slices"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var markedValue = regexp.MustCompile(`>([^<>]*)</span>\s*<span class="badge provisional"`)

// marks checks which values the page calls provisional, in order.
func (p page) marks(want ...string) {
	p.t.Helper()
	p.is(http.StatusOK)
	var got []string
	for _, match := range markedValue.FindAllStringSubmatch(p.html, -1) {
		got = append(got, match[1])
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("%s marks %q, want %q", p.Request.URL.Path, got, want)
	}
}

// offeredOnAGuess has a guessed rate of 5 and a real fee of 10. Execution 3 wrote the offer.
func (s *site) offeredOnAGuess(offer string) run {
	r := s.begin(s.defineFile("testdata/loan.yaml"), `{}`)
	r.fail("quote")
	r.apply(1, cases.PlanRequest{Remedy: recovery.Defer, Fields: s.input(`{"rate": 5}`)})
	r.do("charge", `{"fee": 10}`)
	r.do("write", `{"offer": "`+offer+`"}`)
	return r
}

func (r run) confirm(execution int, outputs string) {
	r.t.Helper()
	_, err := r.Cases.Confirm(r.t.Context(), boss, r.id, execution, r.input(outputs))
	r.check(err)
}

func (r run) approve(plan int) {
	r.t.Helper()
	_, err := r.Cases.Approve(r.t.Context(), boss, r.id, plan, cases.Approval{})
	r.check(err)
}

func TestAPlanKeepsItsMarksWhateverBecomesOfIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.offeredOnAGuess("Cheap"), s.signedIn(accounts.Viewer)
		r.report("fee")
		for range 2 {
			_, err := s.Cases.Propose(t.Context(), boss, r.id, 2, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"fee": 20}`)})
			s.check(err)
		}
		b.get(r.path+"/plans/2").marks("15", "25", "Cheap") // the new cost still rests on the rate
		r.approve(2)
		r.confirm(1, `{"rate": 5}`)
		b.get(r.path+"/plans/2").marks("15", "25", "Cheap")
		b.get(r.path+"/plans/3").marks("15", "25", "Cheap") // it is stale
	})
}

func TestWorkThatAWrongGuessSendsBackKeepsItsMarks(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.offeredOnAGuess("Cheap"), s.signedIn(accounts.Admin)
		r.confirm(1, `{"rate": 7}`)
		r.approve(2)
		b.get(r.path).marks()
		b.get(r.path + "/executions/1").marks()
		b.get(r.path+"/plans/2").marks("15", "Cheap", "5")
		b.get(r.path+"/executions/3").marks("5", "Cheap")
		b.get("/compensations").marks("5", "Cheap")

		b.post(r.path+"/executions/3/compensation", "result", "done")
		r.start("write")
		b.get(r.path+"/executions/4").marks("5", "Cheap") // the input before, and the earlier answer
	})
}

func TestAPrecedentMarksEachSideAsItWas(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		earlier, later, b := s.offeredOnAGuess("Cheap"), s.offeredOnAGuess("Dear"), s.signedIn(accounts.Viewer)
		earlier.fail("send")
		earlier.apply(2, cases.PlanRequest{Remedy: recovery.Retry})
		earlier.confirm(1, `{"rate": 5}`)
		later.confirm(1, `{"rate": 5}`)
		later.fail("send")
		b.get(later.path + "/incidents/2").marks("Cheap")
	})
}

func TestAnExportMarksWhatWasProvisional(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.offeredOnAGuess("Cheap"), s.signedIn(accounts.Viewer)
		r.confirm(1, `{"rate": 7}`)
		b.get(r.path+"/export?format=json").is(http.StatusOK,
			`"provisional":{"values":["rate"],"after":["rate"]}`, `"values":{"fee":10}}}`,
			`"values":{"offer":"Cheap"}},"provisional":{"values":["offer"]}`, `"provisional":{"before":["cost","offer","rate"]}`)
		b.get(r.path+"/export?format=csv").is(http.StatusOK, ",details,provisional\n", `"{""offer"":""Cheap""}",,"{""values"":[""offer""]}"`)
	})
}

func TestANotificationSaysThatItRestsOnAGuess(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		guessed, confirmed := s.offeredOnAGuess("Cheap"), s.offeredOnAGuess("Dear")
		confirmed.confirm(1, `{"rate": 5}`)
		s.check(s.Automation.Wake(t.Context(), guessed.id))
		s.check(s.Automation.Wake(t.Context(), confirmed.id))
		s.signedIn(accounts.Viewer).get("/notifications").is(http.StatusOK, "We offer Cheap (This rests on a provisional value.)<", "We offer Dear<")
	})
}

func TestAnErasedCaseThatGuessedCanStillBeReplayed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.offeredOnAGuess("Cheap"), s.signedIn(accounts.Viewer)
		r.confirm(1, `{"rate": 5}`)
		r.do("send", `{}`)
		s.check(s.Automation.Wake(t.Context(), r.id))
		_, err := s.Cases.Erase(t.Context(), boss, r.id)
		s.check(err)
		b.get(r.path + "/plans/1").marks()
		b.get(r.path+"/export?format=json").is(http.StatusOK, "case.erased")
	})
}
