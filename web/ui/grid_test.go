package ui_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

const threeItems = `{"items": [
	{"sku": "B-2", "note": "=1+1", "weight": "1.5", "cost": "777"},
	{"sku": "A-1", "note": "Fragile", "weight": "2", "cost": "777"},
	{"sku": "C-3", "weight": "0.1", "cost": "777"}]}`

func (s *site) delivery() run { return s.begin(s.defineFile("testdata/delivery.yaml"), threeItems) }

// withGrid is a page's form with no script: its hidden fields, its grid as it came, and some more.
func (p page) withGrid(more ...string) []string {
	return p.hiddenAnd(append([]string{p.find(`<textarea name="([^"]*)"[^>]* data-grid-text`), p.find(`data-grid-text hidden>([^<]*)<`)}, more...)...)
}

// wantColumn takes the cells as JSON, in the order of the rows.
func (r run) wantColumn(table, column, want string) {
	r.t.Helper()
	c, err := r.Cases.Case(r.t.Context(), boss, r.id)
	r.check(err)
	var rows []map[string]json.RawMessage
	r.check(json.Unmarshal([]byte(c.Fields[table].String()), &rows))
	cells := make([]json.RawMessage, len(rows))
	for i, row := range rows {
		cells[i] = row[column]
	}
	if got, _ := json.Marshal(cells); string(got) != want {
		r.t.Errorf("%s.%s: got %s, want %s", table, column, got, want)
	}
}

func TestAGridShowsAWorkerOnlyTheirColumns(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.delivery(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "count")
		b.get(form).lacks("Secret", "777", "Shelf", "Add a row")
		b.post(form+"/draft", b.get(form).withGrid("_cell.0.counted.value.items", "3")...).goesTo(form)
		b.get(form).says("4.5")
		b.get(form).lacks("Secret", "2331")
		b.get(form+"/tables/items?of=form").is(http.StatusOK, "SKU,Note,Weight,Counted,Load,Intact,Photo\r\nB-2,'=1+1,1.5,3,4.5,,\r\n")
		b.get(form + "/tables/items").lacks("777")
		b.get(r.path + "/tables/items").is(http.StatusForbidden)

		b.post(form, b.get(form).withGrid("_cell.1.counted.value.items", "many")...).
			is(http.StatusUnprocessableEntity, "“Counted” of SKU A-1 must be a whole number", `value="many"`, `aria-invalid="true"`)
		b.post(form, b.get(form).withGrid("_cell.1.counted.value.items", "1 200")...).goesTo("/tasks")
		r.wantColumn("items", "counted", "[3,1200,null]")
		r.wantColumn("items", "cost", `["777","777","777"]`)
	})
}

func TestPastedRowsEnterAGridOnlyOnceTheyAreSeen(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.delivery(), s.signedIn(accounts.Worker, "clerks")
		form := b.startTask(r, "count")
		press := func(p page, button, pasted string) page {
			return b.post(form, p.withGrid("pasted.items", pasted, "_press.value.items", button)...)
		}
		press(b.get(form), "read", "sku;counted\nZ-9;1").says("Row 2 is for SKU Z-9, which is not among the rows here.")

		const sheet = "Count of 3 May\n\nCOUNTED;sku\n7;C-3\n;\n5;B-2\n"
		read := press(b.get(form), "read", sheet)
		read.says("What was read", "Update 2 rows")
		b.post(form, read.withGrid("pasted.items", sheet)...).is(http.StatusUnprocessableEntity, "are not in the table yet")
		merge := read.find(`value="(merge \w+)"`)
		press(b.get(form), merge, "sku;counted\nA-1;9").says("What was read")

		b.post(form, press(b.get(form), merge, sheet).withGrid("pasted.items", "")...).goesTo("/tasks")
		r.wantColumn("items", "counted", "[5,null,7]")
	})
}
