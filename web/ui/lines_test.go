package ui_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/examples"
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/demo"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// wrongLine is the demo's invoice. Execution 1 captured it, 2 to 21 matched its lines, and line 7 is reported.
func (s *site) wrongLine() run {
	in, err := demo.LoadInvoice(s.t.Context(), s.Store, boss)
	s.check(err)
	return run{s, in.Case, "/cases/" + in.Case}
}

func TestTheDemosInvoiceIsMendedInOneLine(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.wrongLine()
		s.signedIn(accounts.Operator).get(r.path+"/incidents/1").is(http.StatusOK, "Correct Cost centre of line 7")
		plan, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{
			Remedy: recovery.Correct, Fields: s.input(`{"lines[7].cost_centre": "Workshop"}`), Undo: recovery.IfChanged,
		})
		s.check(err)
		if len(plan.Redo) != 1 || plan.Redo[0].Item != "7" || len(plan.IfChanged) != 0 || len(plan.Keep) != 21 {
			t.Errorf("it redoes %v, sets aside %v and keeps %d", plan.Redo, plan.IfChanged, len(plan.Keep))
		}
		s.wantTablesToFollowTheLog()
	})
}

func TestACellIsTracedAndReportedFromItsRow(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, operator, viewer := s.wrongLine(), s.signedIn(accounts.Operator), s.signedIn(accounts.Viewer)
		row := r.path + "/row?key=" + url.QueryEscape("lines[3].qty")
		viewer.get(r.path).is(http.StatusOK, `href="`+row+`"`)
		viewer.get(r.path).says("20 of 20 done", "purchasing finished Match line for 20 rows.", "Purchase order: In Match line (20 rows)")
		viewer.get(r.path + "?each").says("purchasing finished Match line 20, and wrote Purchase order of line 20.")
		viewer.get(row).says("Line 3 of Lines", "PO-4403 By purchasing in Match line 3 from")
		viewer.get(row).lacks("Report the problem", "remedy=correct")
		for _, key := range []string{"lines[21]", "lines", "lines.qty", "lines[3].nothing", "supplier", ""} {
			viewer.get(r.path + "/row?key=" + url.QueryEscape(key)).is(http.StatusNotFound)
		}

		operator.get(row).is(http.StatusOK, `value="lines[3].qty" checked`, "Correct: Quantity")
		operator.get(row).lacks("Correct: Amount")
		operator.post(row, "suspects", "lines[3].price").is(http.StatusUnprocessableEntity, `value="lines[3].price" checked`)
		operator.post(row, "suspects", "lines[3].qty", "reason", "Too many.").goesTo(r.path + "/incidents/2")
		operator.get(r.path+"/incidents/2").says("Advice Correct Quantity of line 3", "Match line (19 rows)")
		operator.post(row, "reason", "Not ours.").goesTo(r.path + "/incidents/3")
		operator.get(r.path+"/incidents/3").is(http.StatusOK, `name="value.lines[3].article"`, `name="value.lines[3].price"`)
	})
}

func TestAPlanForOneCellFoldsTheOtherRows(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, operator := s.wrongLine(), s.signedIn(accounts.Operator)
		form := operator.get(r.path + "/incidents/1")
		operator.post(r.path+"/incidents/1/correct", "version", "23", "field", "lines[7].qty", "value.lines[7].qty", "lots").
			is(http.StatusUnprocessableEntity, `value="lots"`)
		operator.post(r.path+"/incidents/1/correct", r.correction(form, "value.lines[7].cost_centre", "Workshop")...).goesTo(r.plan(1))
		operator.get(r.plan(1)).says("Correct Cost centre of line 7", "Undo Match line 7", "19 of 20 kept",
			"Match line (19 rows) Show 1 to 6 and 8 to 20", "2 cells changed", "7 Changed Office → Workshop PO-4407")

		r.approve(1)
		operator.get("/compensations").says("Undo Match line 7")
		operator.get(r.path).says("Cost centre of line 7: Set by operator", "Undo Match line 7")
		operator.get(r.path + "/diff?from=1&to=24").says("Lines 20 rows added")
		operator.get(r.path + "/diff?from=24&to=23").says("7 Changed Workshop → Office PO-4407")
	})
}

// correction is the form of the demo's invoice with its values as they are, and some more.
func (r run) correction(form page, more ...string) []string {
	return form.hiddenAnd(append([]string{
		"value.supplier", "Harbour Lane Supplies", "value.number", "HL-20931",
		"value.account", "GB33 BUKB 2020 1555 5555 55", "value.approved", "true", "value.scan", form.heldScan(),
	}, more...)...)
}

func TestARowIsRemovedOrAddedByACorrection(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.wrongLine(), s.signedIn(accounts.Operator)
		form := operator.get(r.path + "/incidents/1")
		operator.post(r.path+"/incidents/1/correct", r.correction(form, "value.lines[7].cost_centre", "Workshop", "remove", "lines[7]")...).
			goesTo(r.plan(1))
		operator.get(r.plan(1)).says("Remove Line 7 of Lines operator asked for it to be removed.", "1 row removed", "Total 6838.50 6098.50")

		_, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{
			Remedy: recovery.Correct, Fields: s.input(`{"lines[21]": {"article": "Freight", "cost_centre": "Office", "qty": 1, "price": "9"}}`),
		})
		s.check(err)
		operator.get(r.plan(2)).says("Add Line 21 of Lines boss gave the row", "21 Added Freight Office 1 9")
		operator.post(r.plan(2) + "/again").goesTo(r.plan(3))
		operator.get(r.plan(3)).says("21 Added Freight Office 1 9")
	})
}

func TestOverTwelveCellsAreCorrectedInTheGrid(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, operator := s.wrongLine(), s.signedIn(accounts.Operator)
		correct := func(cells int) page {
			query := url.Values{}
			for line := 1; line <= cells; line++ {
				query.Add("field", fmt.Sprintf("lines[%d].qty", line))
			}
			return operator.get(r.path + "/incidents/1/correct?" + query.Encode())
		}
		correct(12).is(http.StatusOK, `name="value.lines[12].qty"`)
		correct(13).is(http.StatusOK, `name="value.lines"`)
	})
}

func TestAWholeTableIsCorrectedInItsGrid(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, operator := s.wrongLine(), s.signedIn(accounts.Operator)
		send := func(form page, more ...string) page {
			return operator.post(r.path+"/incidents/1/correct", append(r.correction(form), form.withGrid(more...)...)...)
		}
		form := send(operator.get(r.path+"/incidents/1/correct?field=lines"), "_cell.2.qty.value.lines", "99", "_press.value.lines", "remove 6")
		send(form).goesTo(r.plan(1))
		operator.get(r.plan(1)).says("undoes 2 tasks, redoes 1 and keeps 19", "1 row removed", "18 of 20 kept")
		operator.get(r.plan(1)).lacks("Redo Match line 7")
	})
}

func TestARowIsSkippedOrDeferredWithItsOwnCells(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.payrollPaidTo(1), s.signedIn(accounts.Operator)
		_, err := s.Cases.Abort(t.Context(), boss, r.id, r.startFor("pay", 2), cases.Failure{Report: cases.Report{Reason: "No answer."}})
		s.check(err)
		operator.get(r.path+"/incidents/1/defer").is(http.StatusOK, `name="value.payees[2].receipt"`, "owed")
		operator.get(r.path+"/incidents/1/skip").is(http.StatusOK, `name="value.payees[2].receipt"`)
		operator.post(r.path+"/incidents/1/skip", "value.payees[2].receipt", "By hand").goesTo(r.plan(1))
		r.approve(1)
		r.wantColumn("payees", "receipt", `["R","By hand"`+strings.Repeat(",null", 10)+"]")
	})
}

func TestAFormOfAllRowsIsDeferredInAGrid(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		source := strings.NewReplacer("for_each: payees, ", "", ", effect: irreversible, provisional: {payees.receipt: owed}", "").Replace(payroll)
		r, operator := s.begin(s.define([]byte(source)), `{"payees": [{"payee": 1}, {"payee": 2}]}`), s.signedIn(accounts.Operator)
		r.fail("pay")
		form := r.path + "/incidents/1/defer"
		operator.post(form, operator.get(form).withGrid("_cell.1.receipt.value.payees", "later")...).goesTo(r.plan(1))
		r.approve(1)
		r.wantColumn("payees", "receipt", `[null,"later"]`)
	})
}

const payroll = `
key: payroll
fields:
  - {key: month, type: text, label: Month}
  - key: payees
    type: table
    label: Payees
    row_key: payee
    columns: [{key: payee, type: integer, label: Payee}, {key: receipt, type: text, label: Receipt}]
activities:
  - {key: pay, name: Pay, for_each: payees, reads: [month], writes: [payees.receipt], effect: irreversible, provisional: {payees.receipt: owed}}
flows: [{from: start, to: pay}, {from: pay, to: end}]`

// payrollPaidTo has twelve payees, of whom so many are paid.
func (s *site) payrollPaidTo(paid int) run {
	var payees []string
	for n := range 12 {
		payees = append(payees, fmt.Sprintf(`{"payee": %d}`, n+1))
	}
	r := s.begin(s.define([]byte(payroll)), `{"month": "May", "payees": [`+strings.Join(payees, ",")+`]}`)
	for n := 1; n <= paid; n++ {
		_, err := s.Cases.Commit(s.t.Context(), boss, r.id, r.startFor("pay", n), s.input(fmt.Sprintf(`{"payees[%d].receipt": "R"}`, n)))
		s.check(err)
	}
	return r
}

func (r run) startFor(activity string, row int) int {
	e, err := r.Cases.StartFor(r.t.Context(), boss, r.id, activity, strconv.Itoa(row))
	r.check(err)
	return e.ID
}

func TestManyPaymentsArePinnedOrAcknowledgedTogether(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, operator := s.payrollPaidTo(12), s.signedIn(accounts.Operator)
		r.report("month")
		_, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"month": "June"}`)})
		s.check(err)
		plan := operator.get(r.plan(1))
		plan.says("I accept that the effect of Pay (12 rows) stays")
		operator.post(r.plan(1), "note", "Agreed.").is(http.StatusConflict, "cannot be taken back")
		operator.post(r.plan(1)+"/again", "keep", plan.find(`name="keep" value="([^"]*)"`)).goesTo(r.plan(2))
		operator.get(r.plan(2)).says("12 of 12 kept", "Pinned")

		_, err = s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{Remedy: recovery.Correct, Fields: s.input(`{"month": "June"}`)})
		s.check(err)
		operator.post(r.plan(3), "note", "Agreed.", "acknowledge", plan.find(`name="acknowledge" value="([^"]*)"`)).goesTo(r.plan(3))
	})
}

func TestABatchCorrectsTheCellsOfOneRow(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.wrongLine()
		operator := s.signedIn(accounts.Operator)
		form := []string{"definition", "purchase_to_pay", "remedy", "correct", "value.lines.cost_centre", "Workshop"}
		operator.post("/batches/new", form...).is(http.StatusUnprocessableEntity, "The row of “Lines” is missing.")
		batch := operator.post("/batches/new", append(form, "row.lines", " 07")...)
		operator.get(batch.Header.Get("Location")).says("Cost centre of line 7 Workshop", "Redo 1, keep 21.")
	})
}

func TestADefinitionShowsItsColumnsAndRows(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.signedIn(accounts.Viewer).get("/definitions/"+s.define(examples.PurchaseToPay)).
			says("Match line Runs for Each row of Lines, all at once", "Cost centre of Lines choice")
	})
}
