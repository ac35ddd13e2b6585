package ui_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

const returnedOrder = `{key: returned,
  fields: [{key: sku, type: text}, {key: remark, type: text}, {key: bin, type: text}],
  activities: [{key: take, reads: [], writes: [sku, remark]}, {key: pick, reads: [sku], writes: [bin]}],
  flows: [{from: start, to: take}, {from: take, to: pick}, {from: pick, to: end}]}`

func TestAReturnedTaskKnowsWhatItsWorkerMayBeTold(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, ctx := s.begin(s.define([]byte(returnedOrder)), `{}`), t.Context()
		taker := accounts.Actor{Name: "taker", Role: accounts.Worker}
		picker := accounts.Actor{Name: "picker", Role: accounts.Worker}
		start := func(who accounts.Actor, activity string) cases.Execution {
			e, err := s.Cases.Start(ctx, who, r.id, activity)
			s.check(err)
			return e
		}
		same := func(want string, got ...any) {
			t.Helper()
			if text := fmt.Sprintf("%q", got); text != want {
				t.Errorf("got %s, want %s", text, want)
			}
		}
		listed := func(want string) {
			t.Helper()
			page, err := s.Cases.Tasks(ctx, taker, cases.TaskFilter{})
			s.check(err)
			task, of := page.Items[0], "new"
			if task.RedoOf != nil {
				of = fmt.Sprint(*task.RedoOf)
			}
			same(want, of, task.RedoMessage, task.RedoMessageBy)
		}

		r.do("take", `{"sku": "A1", "remark": "Urgent"}`)
		listed(`["new" "" ""]`)
		failure := cases.Failure{Report: cases.Report{Reason: "No A1"}}
		_, err := s.Cases.Abort(ctx, picker, r.id, start(picker, "pick").ID, failure)
		s.check(err)
		_, err = s.Cases.Propose(ctx, boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Rollback, Point: 1})
		s.check(err)
		operator := s.signedIn(accounts.Operator)
		operator.get(r.path+"/plans/1").is(http.StatusOK, `name="message"`)
		operator.post(r.path+"/plans/1", "note", "For audit", "message", "Offer B2").goesTo(r.path + "/plans/1")

		listed(`["1" "Offer B2" "operator"]`)
		_, err = s.Cases.Release(ctx, taker, r.id, start(taker, "take").ID)
		s.check(err)
		listed(`["1" "Offer B2" "operator"]`)
		take := start(taker, "take")
		listed(`["1" "Offer B2" "operator"]`)
		same(`["Offer B2" "operator" ["sku"] ""]`,
			take.RedoMessage, take.RedoMessageBy, take.RedoSuspects, take.OwnReport)

		_, err = s.Cases.Commit(ctx, taker, r.id, take.ID, s.input(`{"sku": "B2"}`))
		s.check(err)
		pick := start(picker, "pick")
		same(`["Offer B2" [] "No A1"]`, pick.RedoMessage, pick.RedoSuspects, pick.OwnReport)

		_, err = s.Cases.Commit(ctx, picker, r.id, pick.ID, s.input(`{"bin": "7"}`))
		s.check(err)
		_, err = s.Cases.Erase(ctx, boss, r.id)
		s.check(err)
		pick, err = s.Cases.Execution(ctx, picker, r.id, pick.ID)
		s.check(err)
		same(`["(erased)" "(erased)"]`, pick.RedoMessage, pick.OwnReport)
	})
}
