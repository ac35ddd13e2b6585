package casefile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// tableInputs are the tables that one request writes to.
type tableInputs struct {
	k      *Checker
	writer *Writer
	all    []*tableInput
}

func (ts *tableInputs) of(table *versioning.Field) *tableInput {
	for _, t := range ts.all {
		if t.table == table {
			return t
		}
	}
	t := &tableInput{k: ts.k, writer: ts.writer, table: table, stored: ts.k.stored(ts.writer), cells: versioning.Values{}}
	ts.all = append(ts.all, t)
	return t
}

func (ts *tableInputs) addTo(values versioning.Values) {
	for _, t := range ts.all {
		t.finish()
		maps.Copy(values, t.cells)
	}
}

// stored returns the document that a request is checked against.
func (k *Checker) stored(writer *Writer) versioning.Lookup {
	switch {
	case k.run == nil:
		return k.start.Get
	case writer != nil:
		return k.run.Document().LookupAt(writer.step)
	default:
		return k.run.Document().Lookup()
	}
}

// isFor reports whether the writer is for one row of a table.
func (w *Writer) isFor(table *versioning.Field) bool {
	return w != nil && w.row != "" && w.node.Rows.Table == table
}

// tableInput turns what one request gives of a table into cells. Whoever writes the row key says which
// rows there are, and in what order. Anyone else's rows are merged by key into those that there are.
type tableInput struct {
	k      *Checker
	writer *Writer
	table  *versioning.Field
	stored versioning.Lookup

	cells versioning.Values
	// rows is nil until the request says which rows there are. It may still have some that exists no longer does.
	rows   []string
	exists map[string]bool
}

func (t *tableInput) listsRows() bool {
	return !t.writer.isFor(t.table) && t.writer.writes(t.table.RowsKey())
}

// give takes one member of the request: the table, a row, a cell, or the list of its row keys.
func (t *tableInput) give(p versioning.Path, key string, raw json.RawMessage) {
	switch {
	case p.HasRow:
		rowKey, err := t.table.ParseRowKey(p.Row)
		switch {
		case err != nil:
			t.k.Add(problem.InvalidValue, key, "The row key in %.80q %v.", key, err)
		case p.Column == nil || p.IsRowKey():
			t.giveRow(p, rowKey, raw)
		default:
			t.giveCell(p, rowKey.String(), raw)
		}
	case p.Column == nil:
		t.giveTable(raw)
	case p.IsRowKey() && t.listsRows():
		t.giveRowKeys(raw)
	default:
		t.k.Add(problem.NotWritable, key, "%q is a column. Give the table “%s”, or cells such as %q.",
			key, t.table.Title(), versioning.CellKey(t.table.Key, "7", p.Column.Key))
	}
}

func (t *tableInput) giveTable(raw json.RawMessage) {
	rows, err := t.table.DecodeRows(raw)
	if err != nil {
		t.k.addFault(*t.table, err)
		return
	}
	if t.listsRows() {
		t.list(nil)
	}
	for _, row := range rows {
		t.addRow(row)
	}
}

func (t *tableInput) giveRowKeys(raw json.RawMessage) {
	var keys []json.RawMessage
	if json.Unmarshal(raw, &keys) != nil {
		t.k.Add(problem.InvalidValue, t.table.RowsKey(), "%q must be a list of row keys.", t.table.RowsKey())
		return
	}
	rows := make([]map[string]json.RawMessage, len(keys))
	for i, key := range keys {
		rows[i] = map[string]json.RawMessage{t.table.RowKey: key}
	}
	table, _ := json.Marshal(rows) // its parts are JSON
	t.giveTable(table)
}

// giveRow takes a row as an object or as the cell of its key. Null removes it.
func (t *tableInput) giveRow(p versioning.Path, key versioning.Value, raw json.RawMessage) {
	object := map[string]json.RawMessage{t.table.RowKey: raw}
	if isNull := strings.TrimSpace(string(raw)) == "null"; isNull {
		t.removeRow(key.String())
		return
	} else if p.Column == nil {
		if clear(object); json.Unmarshal(raw, &object) != nil {
			t.k.Add(problem.InvalidValue, t.table.Key, "“%s” has a %s that is no object.", t.table.Title(), t.table.RowTitle(p.Row))
			return
		}
	}
	if row, fault := t.table.DecodeRow(key, object); fault != nil {
		t.k.addFault(*t.table, fault)
	} else {
		t.addRow(row)
	}
}

func (t *tableInput) giveCell(p versioning.Path, row string, raw json.RawMessage) {
	key := versioning.CellKey(t.table.Key, row, p.Column.Key)
	if t.mayWriteRow(row, key) && t.mayWriteColumn(p.Column, key) {
		field, _ := t.k.process.Schema().Field(key)
		t.cells[key] = t.k.Value(field, raw)
	}
}

func (t *tableInput) addRow(row versioning.Row) {
	if t.listsRows() && !t.has(row.Key) {
		t.beginListing()
		t.rows = append(t.rows, row.Key)
		t.exists[row.Key] = true
	}
	if !t.mayWriteRow(row.Key, t.table.Key) {
		return
	}
	for i := range t.table.Columns {
		column := &t.table.Columns[i]
		v, isGiven := row.Cells[column.Key]
		key := versioning.CellKey(t.table.Key, row.Key, column.Key)
		isNoChange := t.k.onlyChanges && (column.IsDerived() || t.stored(key).Equal(v))
		if isGiven && !isNoChange && column.Key != t.table.RowKey && t.mayWriteColumn(column, key) {
			t.cells[key] = v
		}
	}
}

func (t *tableInput) removeRow(row string) {
	if !t.listsRows() {
		t.k.Add(problem.NotWritable, t.table.Key, "%s does not add or remove rows of “%s”.", t.writer.node.Title, t.table.Title())
	} else if t.has(row) || !t.stored(t.keyCell(row)).IsNull() || t.mayWriteRow(row, t.table.Key) {
		t.beginListing()
		delete(t.exists, row)
	}
}

func (t *tableInput) keyCell(row string) string {
	return versioning.CellKey(t.table.Key, row, t.table.RowKey)
}

func (t *tableInput) has(row string) bool {
	if t.rows != nil {
		return t.exists[row]
	}
	return !t.stored(t.keyCell(row)).IsNull()
}

func (t *tableInput) list(rows []string) {
	t.rows, t.exists = append([]string{}, rows...), map[string]bool{}
	for _, row := range rows {
		t.exists[row] = true
	}
}

func (t *tableInput) beginListing() {
	if t.rows == nil {
		t.list(t.stored(t.table.RowsKey()).RowKeys())
	}
}

func (t *tableInput) mayWriteRow(row, field string) bool {
	switch w := t.writer; {
	case w.isFor(t.table) && row != w.row:
		t.k.Add(problem.NotWritable, field, "%s does not write %s.", w.node.TitleFor(w.row), t.table.RowTitle(row))
	case w.isFor(t.table), w != nil && !w.step.InTrace(), t.has(row): // the rows of one that ends late may be gone
		return true
	default:
		t.k.Add(problem.InvalidValue, field, "“%s” has no %s.", t.table.Title(), t.table.RowTitle(row))
	}
	return false
}

func (t *tableInput) mayWriteColumn(column *versioning.Field, field string) bool {
	var message string
	switch {
	case column.IsDerived():
		message = fmt.Sprintf("“%s” of %s is computed from other fields and cannot be written.", column.Title(), t.table.Title())
	case !t.writer.writes(versioning.ColumnKey(t.table.Key, column.Key)):
		message = fmt.Sprintf("%s does not write “%s” of %s.", t.writer.node.Title, column.Title(), t.table.Title())
	default:
		return true
	}
	if r := t.k.refusal; r == nil || !strings.Contains(r.Message, message) { // once, and not for every row
		t.k.Add(problem.NotWritable, field, "%s", message)
	}
	return false
}

// finish adds the list of rows, and the cell by which each is known to exist.
func (t *tableInput) finish() {
	was := t.stored(t.table.RowsKey())
	if t.rows == nil {
		if t.k.onlyChanges && len(t.cells) == 0 { // a correction that changes nothing still names something
			t.cells[t.table.RowsKey()] = was
		}
		return
	}
	t.rows = slices.DeleteFunc(t.rows, func(row string) bool { return !t.exists[row] })
	if len(t.rows) > versioning.MaxRows {
		t.k.Add(problem.LimitExceeded, t.table.Key, "“%s” would be over the limit of 10,000 rows.", t.table.Title())
	}
	for _, row := range t.rows {
		if key := t.keyCell(row); !t.k.onlyChanges || t.stored(key).IsNull() {
			t.cells[key], _ = t.table.ParseRowKey(row) // which it came from
		}
	}
	if t.writer == nil {
		for _, row := range was.RowKeys() {
			if !t.exists[row] {
				t.cells[t.keyCell(row)] = versioning.Value{}
			}
		}
	}
	if rows := versioning.RowKeys(t.rows); !t.k.onlyChanges || rows != was || len(t.cells) == 0 {
		t.cells[t.table.RowsKey()] = rows
	}
}
