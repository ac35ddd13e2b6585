package versioning

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// The limits of a table.
const (
	MaxRows        = 10_000
	maxTableBytes  = 8 << 20
	maxRowKeyBytes = 200
)

var errTableTooLong = fmt.Errorf("is %w of 8 MB for a table", ErrLimit)

// Column returns the column of a table with that key, or nil.
func (f *Field) Column(key string) *Field {
	for i := range f.Columns {
		if f.Columns[i].Key == key {
			return &f.Columns[i]
		}
	}
	return nil
}

// RowsKey returns the key under which a document has the keys of the table's rows.
func (f *Field) RowsKey() string { return ColumnKey(f.Key, f.RowKey) }

// RowTitle returns what people call one of the table's rows, such as "line 7".
func (f *Field) RowTitle(row string) string {
	name := []rune(f.Column(f.RowKey).Title())
	if len(name) < 2 || !unicode.IsUpper(name[1]) { // an abbreviation keeps its capitals
		name[0] = unicode.ToLower(name[0])
	}
	return string(name) + " " + row
}

// ParseRowKey reads text as the key of one of the table's rows.
func (f *Field) ParseRowKey(text string) (Value, error) {
	return checkRowKey(f.Column(f.RowKey).Parse(text))
}

func checkRowKey(v Value, err error) (Value, error) {
	switch {
	case err != nil:
		return v, err
	case strings.TrimSpace(v.text) == "":
		return v, errors.New("is missing")
	case len(v.text) > maxRowKeyBytes:
		return v, fmt.Errorf("is %w of 200 bytes for a row key", ErrLimit)
	case strings.ContainsFunc(v.text, unicode.IsControl):
		return v, errors.New("must be one line of printable text")
	default:
		return v, nil
	}
}

// Row is one row of a table, as someone gave it or is shown it.
type Row struct {
	Key string
	// Cells are by the keys of their columns. The row key is among them, and one that was given as null is too.
	Cells Values
}

// RowError is a fault in one row of a table. It completes a sentence that begins with the table's name.
type RowError struct {
	// Number counts the rows from 1. Key is empty if the row has none, and Column if no one cell is at fault.
	Number      int
	Key, Column string
	Err         error
}

func (e *RowError) Error() string { return e.Err.Error() }

func (e *RowError) Unwrap() error { return e.Err }

// DecodeRows reads a JSON array of objects as rows of the table. Null is no rows.
// A fault in one of them is a [*RowError].
func (f *Field) DecodeRows(raw []byte) ([]Row, error) {
	if len(raw) > maxTableBytes {
		return nil, errTableTooLong
	}
	var objects []map[string]json.RawMessage
	if json.Unmarshal(raw, &objects) != nil {
		return nil, mustBe("a list of rows, each an object", string(raw))
	}
	if len(objects) > MaxRows {
		return nil, fmt.Errorf("has %d rows, which is %w of 10,000", len(objects), ErrLimit)
	}
	rows := make([]Row, len(objects))
	numbers := make(map[string]int, len(objects))
	for i, object := range objects {
		key, err := checkRowKey(f.Column(f.RowKey).Decode(object[f.RowKey]))
		if err != nil {
			err = fmt.Errorf("has a row, number %d, whose key “%s” %w", i+1, f.Column(f.RowKey).Title(), err)
			return nil, &RowError{Number: i + 1, Column: f.RowKey, Err: err}
		}
		if first := numbers[key.text]; first != 0 {
			err = fmt.Errorf("has %s twice, in rows number %d and %d", f.RowTitle(key.text), first, i+1)
			return nil, &RowError{Number: i + 1, Key: key.text, Column: f.RowKey, Err: err}
		}
		numbers[key.text] = i + 1
		var fault *RowError
		if rows[i], fault = f.DecodeRow(key, object); fault != nil {
			fault.Number = i + 1
			return nil, fault
		}
	}
	return rows, nil
}

// DecodeRow reads the members of a JSON object as the cells of the row with that key.
func (f *Field) DecodeRow(key Value, object map[string]json.RawMessage) (Row, *RowError) {
	row := Row{Key: key.text, Cells: make(Values, len(object)+1)}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		column := f.Column(name)
		if column == nil {
			return row, &RowError{Key: row.Key, Err: fmt.Errorf("has no column %.80q, which %s gives", name, f.RowTitle(row.Key))}
		}
		v, err := column.Decode(object[name])
		if err == nil && name == f.RowKey && v != key {
			err = mustBe(key.text, v.text)
		}
		if err != nil {
			err = fmt.Errorf("has a %s whose “%s” %w", f.RowTitle(row.Key), column.Title(), err)
			return row, &RowError{Key: row.Key, Column: name, Err: err}
		}
		row.Cells[name] = v
	}
	row.Cells[f.RowKey] = key
	return row, nil
}

// EncodeRows returns rows as one value of type table, with the cells in the order of the columns.
func (f *Field) EncodeRows(rows []Row) Value {
	names := make([][]byte, len(f.Columns))
	for i, column := range f.Columns {
		names[i], _ = json.Marshal(column.Key) // text cannot fail to marshal
	}
	text := []byte{'['}
	for i, row := range rows {
		if i > 0 {
			text = append(text, ',')
		}
		separator := byte('{')
		for j := range f.Columns {
			if v, has := row.Cells[f.Columns[j].Key]; has {
				cell, _ := v.MarshalJSON() // nor can a value
				text = append(append(append(append(text, separator), names[j]...), ':'), cell...)
				separator = ','
			}
		}
		text = append(text, '}')
	}
	return Value{Table, string(append(text, ']'))}
}

// RowsOf is the reverse of [Field.EncodeRows]. It checks no limit, and any other value has no rows.
func (f *Field) RowsOf(table Value) []Row {
	var objects []map[string]json.RawMessage
	if table.typ != Table || json.Unmarshal([]byte(table.text), &objects) != nil {
		return nil
	}
	rows := make([]Row, len(objects))
	for i, object := range objects {
		rows[i].Cells = make(Values, len(object))
		for _, column := range f.Columns {
			if raw, has := object[column.Key]; has {
				rows[i].Cells[column.Key], _ = Restore(column.Type, raw) // which EncodeRows wrote
			}
		}
		rows[i].Key = rows[i].Cells[f.RowKey].text
	}
	return rows
}

// RowKeys returns the value that says which rows a table has, in order.
func RowKeys(keys []string) Value {
	text, _ := json.Marshal(append([]string{}, keys...)) // text cannot fail to marshal
	return Value{rowKeys, string(text)}
}

// RowKeys is the reverse of the function [RowKeys]. Any other value has none.
func (v Value) RowKeys() (keys []string) {
	if v.typ == rowKeys && json.Unmarshal([]byte(v.text), &keys) != nil {
		return nil
	}
	return keys
}

// dropCellsOutside removes the cells of the rows that a table does not have.
func (vs Values) dropCellsOutside(rowsKey string) {
	isOutside := outside(rowsKey, vs[rowsKey])
	maps.DeleteFunc(vs, func(key string, _ Value) bool { return isOutside(key) })
}

// outside returns a test for the cells of a table that are in none of some rows.
func outside(rowsKey string, rows Value) func(key string) bool {
	prefix := rowsKey[:strings.LastIndex(rowsKey, ".")] + "["
	exists := map[string]bool{}
	for _, row := range rows.RowKeys() {
		exists[row] = true
	}
	return func(key string) bool {
		rest, isOfTable := strings.CutPrefix(key, prefix)
		end := strings.LastIndex(rest, "].")
		return isOfTable && end > 0 && !exists[rest[:end]]
	}
}

// Removals returns a test for the cells that writes take away with their rows. It is nil if they list no rows.
func (vs Values) Removals() func(key string) bool {
	var tests []func(string) bool
	for key, v := range vs {
		if v.typ == rowKeys {
			tests = append(tests, outside(key, v))
		}
	}
	if tests == nil {
		return nil
	}
	return func(key string) bool {
		return slices.ContainsFunc(tests, func(isOutside func(string) bool) bool { return isOutside(key) })
	}
}

// Nest returns values as users see them: each table as one array of objects, and the
// parts of a json field as one object. Rows that the values do not list are in the order of their keys.
func (s *Schema) Nest(flat Values) Values {
	if len(flat) == 0 || (len(s.tables) == 0 && !s.hasParts(flat)) {
		return flat
	}
	nested, cells := Values{}, map[*Field]map[string]Values{}
	for key, v := range flat {
		p, isOfTable := s.Path(key)
		if !isOfTable || p.Column == nil {
			nested[key] = v
			continue
		}
		if cells[p.Table] == nil {
			cells[p.Table] = map[string]Values{}
		}
		if p.IsCell() {
			if cells[p.Table][p.Row] == nil {
				cells[p.Table][p.Row] = Values{}
			}
			cells[p.Table][p.Row][p.Column.Key] = v
		}
	}
	for table, byRow := range cells {
		if listed := flat[table.RowsKey()]; listed.IsDigest() {
			nested[table.Key] = Value{JSON, listed.text}
		} else {
			nested[table.Key] = table.EncodeRows(table.gather(listed, byRow))
		}
	}
	s.nestParts(nested)
	return nested
}

// gather puts cells into rows.
func (f *Field) gather(listed Value, byRow map[string]Values) []Row {
	keyType, keys := f.Column(f.RowKey).Type, listed.RowKeys()
	if listed.IsNull() {
		keys = slices.SortedFunc(maps.Keys(byRow), func(a, b string) int {
			if keyType == Integer && len(a) != len(b) {
				return len(a) - len(b)
			}
			return strings.Compare(a, b)
		})
	}
	rows := make([]Row, len(keys))
	for i, key := range keys {
		rows[i] = Row{Key: key, Cells: byRow[key]}
		if rows[i].Cells == nil {
			rows[i].Cells = Values{}
		}
		rows[i].Cells[f.RowKey] = Value{keyType, key}
	}
	return rows
}

// Flatten is the reverse of [Schema.Nest] for tables, as if each had been written whole.
func (s *Schema) Flatten(nested Values) Values {
	if len(s.tables) == 0 {
		return nested
	}
	flat := Values{}
	for key, v := range nested {
		table := s.tables[key]
		if table == nil {
			flat[key] = v
			continue
		}
		var keys []string
		for _, row := range table.RowsOf(v) {
			keys = append(keys, row.Key)
			for column, cell := range row.Cells {
				flat[CellKey(key, row.Key, column)] = cell
			}
		}
		flat[table.RowsKey()] = RowKeys(keys)
	}
	return flat
}
