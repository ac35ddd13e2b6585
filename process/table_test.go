package process

import (
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/versioning"
)

const linesTable = `{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer}, ` +
	`{key: price, type: decimal}, {key: amount, type: decimal, formula: qty * price}, {key: po, type: text}]}`

func TestFormulasOverATable(t *testing.T) {
	const rows = `[{"line": 1, "qty": 3, "price": "0.10"}, {"line": 2, "qty": 1, "price": "0.25", "po": "P"}]`
	for formula, want := range map[string][3]string{ // its value, its value with no rows, and the columns that it names
		`sum(lines.map(l, l.amount))`:                     {"0.55", "0", "amount line"},
		`sum(lines.filter(l, has(l.po)).map(l, l.price))`: {"0.25", "0", "line po price"},
		`min(lines.map(l, l.price))`:                      {"0.10", "", "line price"},
		`max(lines.map(l, l.qty), 2)`:                     {"3", "2", "line qty"},
		`size(lines)`:                                     {"2", "0", "line"},
		`lines.exists(l, l.qty > 2)`:                      {"true", "false", "line qty"},
		`lines.all(l, l.qty > 2)`:                         {"false", "true", "line qty"},
		`lines[1].po`:                                     {`"P"`, "", "line po"},
		`size(lines.map(l, l))`:                           {"2", "0", "amount line po price qty"},
	} {
		schema := sketch{
			fields: linesTable + ", {key: f, type: json, formula: '" + formula + "'}", activities: "{key: a}", flows: "start>a a>end",
		}.process(t).Schema()
		for i, table := range []string{rows, "[]"} {
			given, err := schema.Table("lines").Decode([]byte(table))
			if err != nil {
				t.Fatal(err)
			}
			stored := schema.Flatten(versioning.Values{"lines": given})
			whole, part := schema.Derive(stored)["f"], schema.Select(stored.Get, []string{"f"}, nil)["f"]
			if whole.String() != want[i] || part != whole {
				t.Errorf("%s of %s is %s, or %s by itself, and not %s", formula, table, whole, part, want[i])
			}
		}
		if got := strings.ReplaceAll(strings.Join(schema.Inputs("f"), " "), "lines.", ""); got != want[2] {
			t.Errorf("%s names %s, and not %s", formula, got, want[2])
		}
	}
}

func TestMistakesAboutTablesAreNamed(t *testing.T) {
	formula := func(source string) string { return linesTable + ", {key: f, type: json, formula: '" + source + "'}" }
	for _, test := range []struct{ fields, activity, want string }{
		{"{key: t, type: table, columns: [{key: k, type: text}]}", "", "needs a row_key"},
		{"{key: t, type: table, row_key: kk, columns: [{key: k, type: text}]}", "", `the row key "kk" is not a column`},
		{"{key: t, type: table, row_key: k, columns: [{key: k, type: date}]}", "", "text or integer column"},
		{"{key: t, type: table, row_key: k, columns: [{key: k, type: text}, {key: u, type: table}]}", "", "cannot be a table"},
		{"{key: t, type: table, row_key: k, columns: [{key: k, type: text}, {key: k, type: text}]}", "", "already a column"},
		{"{key: t, type: text, row_key: k}", "", "is not a table"},
		{formula("sum(lines.qty)"), "", "lines.map(r, r.qty)"},
		{formula("lines.map(l, l.qtty)"), "", `did you mean "qty"`},
		{linesTable, "reads: [lines.qtty]", `did you mean "lines.qty"`},
		{linesTable, "reads: ['lines[7].qty']", "names columns, and no row"},
		{linesTable, "for_each: line", "which is not a field"},
		{linesTable, "sequential: true", "go with for_each"},
		{linesTable, "for_each: lines, where: size(lines) > 1", "cannot name the table"},
		{formula("sum(lines.map(l, l.qty))"), "for_each: lines, reads: [f], writes: [lines.qty]", "its own rows write"},
		{"{key: order, type: json}", "writes: [order.id]", "is written whole"},
	} {
		_, err := sketch{fields: test.fields, activities: "{key: a, " + test.activity + "}", flows: "start>a a>end"}.compile(t)
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %s: got %v, want %s", test.fields, test.activity, err, test.want)
		}
	}
}
