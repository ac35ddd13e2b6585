package ui_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

var mainPart = regexp.MustCompile(`(?s)<main.*</main>`)

func (r run) plan(n int) string { return fmt.Sprintf("%s/plans/%d", r.path, n) }

func (r run) compensate(execution int, result casefile.Result, note string) {
	r.t.Helper()
	_, err := r.Cases.Compensate(r.t.Context(), boss, r.id, execution, cases.Outcome{Result: result, Note: note})
	r.check(err)
}

func TestAFinishedPlansPageNeverChanges(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, b := s.haltedTrip(), s.signedIn(accounts.Viewer)
		records := map[int]string{}
		finished := func(n int, texts ...string) {
			t.Helper()
			p := b.get(r.plan(n))
			p.is(http.StatusOK, append(texts, "Audit record")...)
			records[n] = mainPart.FindString(p.html)
			for earlier, record := range records {
				if now := mainPart.FindString(b.get(r.plan(earlier)).html); now != record {
					t.Errorf("plan %d has changed by the end of plan %d:\n%s\nwas\n%s", earlier, n, now, record)
				}
			}
		}

		r.apply(1, cases.PlanRequest{Remedy: recovery.Retry})
		r.fail("book_tickets")
		finished(1, "Book tickets: failed", "No. 9")

		r.apply(2, cases.PlanRequest{Remedy: recovery.Retry})
		r.do("book_tickets", `{"ticket_fees": "80"}`)
		finished(2, "Redone", "No. 10")

		r.report()
		r.apply(3, cases.PlanRequest{Remedy: recovery.Rollback, Point: 7})
		r.compensate(7, casefile.Failed, "No answer")
		r.compensate(7, casefile.Done, "Reached them")
		r.do("book_hotel", `{"hotel": "Harbour View", "hotel_fees": "350"}`)
		finished(3, "Compensated", "Reported as failed by boss", "No answer", "Reached them")
		b.get(r.path+"/executions/7").is(http.StatusOK, "No answer", "Reached them")

		r.report()
		r.apply(4, cases.PlanRequest{Remedy: recovery.Cancel})
		state, err := s.Cases.Case(t.Context(), boss, r.id)
		s.check(err)
		for _, execution := range state.PendingCompensations {
			r.compensate(execution, casefile.Waived, "Too late")
		}
		finished(4, "Compensation waived")

		_, err = s.Cases.Erase(t.Context(), boss, r.id)
		s.check(err)
		b.get(r.plan(1)).is(http.StatusOK, "Book tickets: failed")
		b.get(r.path+"/diff?from=1&to=3").is(http.StatusOK, "cannot be compared")
		for _, part := range []string{"", "/diff?from=1&to=3", "/versions/3"} {
			b.get(r.path+part).lacks("the same in both", "Differences in", "No field changes", "· Nothing")
		}
	})
}

func TestAPaymentThatStaysIsNotCalledUndone(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.paidClaim(), s.signedIn(accounts.Operator)
		b.get(r.path+"/incidents/1").is(http.StatusOK, "Not advised", "for good. Pay out cannot be taken back.")
		r.rollBack(2)
		p := b.get(r.plan(1))
		p.is(http.StatusOK, "Effect not taken back")
		p.lacks(">Undone<")
	})
}

func TestProvenanceNamesWhoCommittedGuessedAndConfirmed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b, clerk := s.signedIn(accounts.Viewer), accounts.Actor{Name: "clerk", Role: accounts.Worker}
		s.defineFile("testdata/loan.yaml")
		for rate, want := range map[string]string{
			"5": "Guessed by boss, confirmed by clerk", "6": "Confirmed by clerk, in place of a guess by boss",
		} {
			r := s.begin("loan", `{}`)
			r.fail("quote")
			r.apply(1, cases.PlanRequest{Remedy: recovery.Defer, Fields: s.input(`{"rate": 5}`)})
			claimed, err := s.Cases.Start(t.Context(), clerk, r.id, "charge")
			s.check(err)
			_, err = s.Cases.Commit(t.Context(), boss, r.id, claimed.ID, s.input(`{"fee": 10}`))
			s.check(err)
			b.get(r.path).is(http.StatusOK, "By boss in", "Guessed by boss (")

			_, err = s.Cases.Confirm(t.Context(), clerk, r.id, 1, s.input(`{"rate": `+rate+`}`))
			s.check(err)
			if rate != "5" {
				r.approve(2)
			}
			b.get(r.path).is(http.StatusOK, want)
		}
	})
}
