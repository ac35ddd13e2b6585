package ui_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// shelving has three rows to shelve, and returns the address of their grid.
func (s *site) shelving() (run, string) {
	r := s.delivery()
	r.do("count", `{}`)
	return r, r.path + "/rows/shelve"
}

const firstShelf, secondShelf, thirdShelf = "_cell.0.shelf.value.items", "_cell.1.shelf.value.items", "_cell.2.shelf.value.items"

func TestTheWorklistGathersTheRowsOfACase(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, grid := s.shelving()
		b, other := s.signedIn(accounts.Worker, "clerks"), s.signedIn(accounts.Operator, "clerks")
		s.shelving()
		b.get("/tasks").says("Shelve (3 rows)")
		b.get("/tasks").lacks("A-1")
		b.get("/tasks?activity=shelve&case="+r.id).is(http.StatusOK, `name="item" value="A-1"`, `name="item" value="C-3"`)

		other.post(r.path+"/executions", "activity", "shelve", "item", "A-1").goesTo(r.path + "/executions/2")
		other.get("/tasks").says("Claimed by you Yours until you submit or release it. Shelve SKU A-1", "Shelve (2 rows)", "Shelve (3 rows)")
		b.post(grid + "/claim").goesTo(grid)
		b.get("/tasks").says("Claimed by you Yours until you submit or release it. Shelve (2 rows)")
		b.get(grid).lacks("A-1", "Fragile", "Secret", "777")
		other.get(r.path).says("Shelve (2 rows) Started by worker", "Shelve SKU A-1 Started by operator")
		other.post(grid + "/claim").goesTo("/tasks")
		other.get("/tasks").says("no longer waiting")
	})
}

func TestRowsAreSubmittedTogetherOrNotAtAll(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, grid := s.shelving()
		b := s.signedIn(accounts.Worker, "clerks")
		b.post(grid + "/claim").goesTo(grid)
		b.post(grid+"?filled", b.get(grid).withGrid()...).is(http.StatusUnprocessableEntity, "No row is filled in yet.")
		refused := b.post(grid, b.get(grid).withGrid(firstShelf, "North")...)
		refused.is(http.StatusUnprocessableEntity, "North", `href="#field-value.items%5BA-1%5D.shelf"`, `href="#field-value.items%5BC-3%5D.shelf"`)
		r.wantColumn("items", "shelf", "[null,null,null]")

		b.post(grid+"?filled", refused.withGrid()...).goesTo(grid)
		r.wantColumn("items", "shelf", `["North",null,null]`)
		b.post(grid, b.get(grid).withGrid(firstShelf, "East", secondShelf, "West")...).goesTo("/tasks")
		b.get("/tasks").says("Submitted Shelve for 2 rows.", "Close")
		r.wantColumn("items", "shelf", `["North","East","West"]`)
		s.wantTablesToFollowTheLog()
	})
}

func TestAGridOfRowsIsTheClaimantsAlone(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, grid := s.shelving()
		b, outsider := s.signedIn(accounts.Worker, "clerks"), s.signedIn(accounts.Operator)
		outsider.get("/tasks")
		outsider.post(grid + "/claim").is(http.StatusForbidden)
		b.post(grid + "/claim").goesTo(grid)
		outsider.get(grid).goesTo("/tasks?activity=shelve&case=" + r.id)
		outsider.post(grid+"?filled", "_executions", "2 3 4", "value.items", `{"_columns": ["sku", "shelf"], "_rows": [["B-2", "Mine"]]}`).goesTo("/tasks")
		r.wantColumn("items", "shelf", "[null,null,null]")
	})
}

func TestARowHasOneDraftInTheGridAndInItsOwnForm(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, grid := s.shelving()
		b := s.signedIn(accounts.Worker, "clerks")
		b.post(grid + "/claim").goesTo(grid)
		older, own := b.get(grid), r.path+"/executions/3"
		b.post(grid+"/draft", b.get(grid).withGrid(firstShelf, "North", secondShelf, "East")...).goesTo(grid)
		b.get(own).is(http.StatusOK, "East")
		b.post(own+"/draft", b.get(own).hiddenAnd("value.items[A-1].shelf", "South")...).goesTo(own)

		b.post(grid, older.withGrid(thirdShelf, "West")...).is(http.StatusConflict, "newer answers", "North", "South", "West")
		b.post(grid, older.withGrid(firstShelf, "Attic")...).is(http.StatusConflict, "“Shelf of SKU B-2” was changed to “North” elsewhere", "Attic")

		b.post(grid+"/release", b.get(grid).withGrid()...).goesTo("/tasks")
		b.get("/tasks").lacks("while you had it")
		b.post(grid + "/claim").goesTo(grid)
		b.post(grid, b.get(grid).withGrid()...).goesTo("/tasks")
		r.wantColumn("items", "shelf", `["North","South","West"]`)
	})
}

func TestAGridEndsOnlyTheExecutionsThatItShowed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, grid := s.shelving()
		b := s.signedIn(accounts.Worker, "clerks")
		b.post(grid + "/claim").goesTo(grid)
		stale := b.get(grid).withGrid(firstShelf, "North", secondShelf, "East", thirdShelf, "West")

		r.report("items[A-1].note")
		_, err := s.Cases.Propose(t.Context(), boss, r.id, 1, cases.PlanRequest{
			Remedy: recovery.Correct, Fields: s.input(`{"items[A-1].note": "Frozen"}`),
		})
		s.check(err)
		r.approve(1)
		r.do("count", `{}`)
		b.post(r.path+"/executions", "activity", "shelve", "item", "A-1")
		b.post(grid, stale...)
		if c, err := s.Cases.Case(t.Context(), boss, r.id); err != nil || strings.Contains(c.Fields["items"].String(), "East") {
			t.Errorf("an answer to the old note is in the document: %v, %v", c.Fields, err)
		}
		b.get(grid).says("Sent back: A-1.", "Frozen")
	})
}

func TestAGridSavesNothingIntoAnErasedCase(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r, grid := s.shelving()
		b := s.signedIn(accounts.Worker, "clerks")
		b.post(grid + "/claim").goesTo(grid)
		stale := b.get(grid).withGrid(firstShelf, "North")
		r.report()
		r.apply(1, cases.PlanRequest{Remedy: recovery.Cancel})
		_, err := s.Cases.Erase(t.Context(), boss, r.id)
		s.check(err)

		b.post(grid+"/draft", stale...).goesTo("/tasks")
		if drafts, err := s.Store.Drafts.InCase(t.Context(), "worker", r.id); err != nil || len(drafts) > 0 {
			t.Errorf("got %v, %v", drafts, err)
		}
	})
}
