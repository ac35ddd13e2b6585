package versioning

import (
	"slices"
	"strings"
)

// Path names a part of a table. Inside a document a table is no one value, so that one cell can be written,
// read, corrected and stored by itself. These are its keys, for a table lines whose row key is line:
//
//	lines.line      the keys of its rows, in order. This is the one column that has a value of its own.
//	lines[7].line   7, for as long as there is such a row
//	lines[7].qty    a cell
//
// These name no single value, but are used in reads, writes and suspects:
//
//	lines           every column
//	lines.qty       every cell of one column
//	lines[7]        every cell of one row
//	lines[].qty     the cell of whichever row is meant: see [Schema.Bind]
//
// [Schema.Nest] turns the cells into the array of objects that users see, and [Field.DecodeRows] reads that.
type Path struct {
	Table *Field
	// Column is nil for a row, and for the whole table.
	Column *Field
	// HasRow says that it has brackets, and Row is what is between them.
	HasRow bool
	Row    string
}

// CellKey returns the key of a cell.
func CellKey(table, row, column string) string { return table + "[" + row + "]." + column }

// RowKey returns the key of a row.
func RowKey(table, row string) string { return table + "[" + row + "]" }

// ColumnKey returns the key of a column.
func ColumnKey(table, column string) string { return table + "." + column }

// IsCell reports whether the path names one cell of one row.
func (p Path) IsCell() bool { return p.Row != "" && p.Column != nil }

// IsColumn reports whether the path names a column of every row.
func (p Path) IsColumn() bool { return !p.HasRow && p.Column != nil }

// IsRowKey reports whether the path is in the column of the row key.
func (p Path) IsRowKey() bool { return p.Column != nil && p.Column.Key == p.Table.RowKey }

// at returns the key of a column: in the path's row, if it has one.
func (p Path) at(column string) string {
	if p.HasRow {
		return CellKey(p.Table.Key, p.Row, column)
	}
	return ColumnKey(p.Table.Key, column)
}

// Path reads a key as a table or a part of one. It is false for any other field, even if that is spelt like a path.
func (s *Schema) Path(key string) (Path, bool) {
	if len(s.tables) == 0 {
		return Path{}, false
	}
	if _, isField := s.fields[key]; isField {
		return Path{Table: s.tables[key]}, s.tables[key] != nil
	}
	name, rest, hasRow := strings.Cut(key, "[")
	p, column := Path{HasRow: hasRow}, ""
	end := strings.LastIndex(rest, "]")
	switch {
	case !hasRow:
		name, column, _ = strings.Cut(key, ".")
		p.Table = s.tables[name]
	case end < 0 || s.tables[name] == nil:
	case end == len(rest)-1:
		return Path{Table: s.tables[name], HasRow: true, Row: rest[:end]}, end > 0
	case rest[end+1] == '.':
		p.Table, p.Row, column = s.tables[name], rest[:end], rest[end+2:]
	}
	if p.Table == nil {
		return Path{}, false
	}
	p.Column = p.Table.Column(column)
	return p, p.Column != nil
}

// Column returns the key of the column that a cell is in. Any other key is returned as it is.
func (s *Schema) Column(key string) string {
	if p, found := s.Path(key); found && p.HasRow && p.Column != nil {
		return ColumnKey(p.Table.Key, p.Column.Key)
	}
	return key
}

// Columns is [Schema.Column] for several keys, with no repeats.
func (s *Schema) Columns(keys []string) []string {
	if len(s.tables) == 0 {
		return keys
	}
	columns := make([]string, len(keys))
	for i, key := range keys {
		columns[i] = s.Column(key)
	}
	return closure(columns, nothing)
}

// Expand replaces each table by its columns, and each row by its cells. A nil list stays nil.
func (s *Schema) Expand(keys []string) []string {
	if len(s.tables) == 0 || len(keys) == 0 {
		return keys
	}
	var expanded []string
	for _, key := range keys {
		p, found := s.Path(key)
		if !found || p.Column != nil {
			expanded = append(expanded, key)
			continue
		}
		for _, column := range p.Table.Columns {
			expanded = append(expanded, p.at(column.Key))
		}
	}
	return closure(expanded, nothing)
}

// InOwnRow turns the columns of one table among some keys into the cells of whichever row is meant.
func (s *Schema) InOwnRow(keys []string, table string) []string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if p, found := s.Path(key); found && p.IsColumn() && p.Table.Key == table {
			keys[i] = CellKey(table, "", p.Column.Key)
		}
	}
	return keys
}

// Bind says which row is meant: it turns lines[].qty into lines[7].qty.
func (s *Schema) Bind(keys []string, row string) []string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if p, found := s.Path(key); found && p.HasRow && p.Row == "" {
			keys[i] = CellKey(p.Table.Key, row, p.Column.Key)
		}
	}
	return keys
}

// Normal spells the row key in a path as the table does, so that lines[07] is lines[7].
// Its error completes a sentence that begins with the row key's name.
func (s *Schema) Normal(key string) (string, error) {
	p, found := s.Path(key)
	if !found || !p.HasRow {
		return key, nil
	}
	row, err := p.Table.ParseRowKey(p.Row)
	if p.Column == nil {
		return RowKey(p.Table.Key, row.text), err
	}
	return CellKey(p.Table.Key, row.text, p.Column.Key), err
}

// PartOf returns the json field that a key such as order.customer.id names a part of, and the way to that part.
// A field that the schema lacks may be such a one too, since engines add their own.
func (s *Schema) PartOf(key string) (field string, way []string, isPart bool) {
	if !strings.Contains(key, ".") {
		return "", nil, false
	}
	if _, declared := s.Field(key); declared {
		return "", nil, false
	}
	for end := strings.LastIndex(key, "."); end > 0; end = strings.LastIndex(key[:end], ".") {
		f, declared := s.fields[key[:end]]
		if declared || !strings.Contains(key[:end], ".") {
			return key[:end], strings.Split(key[end+1:], "."), !declared || f.Type == JSON
		}
	}
	return "", nil, false
}

func nothing(string) []string { return nil }

// IsColumnOfCells reports whether a key names all the cells of a column. That of the row key has a value of its own.
func (s *Schema) IsColumnOfCells(key string) bool {
	p, isOfTable := s.Path(key)
	return isOfTable && p.IsColumn() && !p.IsRowKey()
}

// Covers reports whether some keys have that one, or the column that it is a cell of.
func (s *Schema) Covers(keys []string, key string) bool {
	return slices.Contains(keys, key) || slices.Contains(keys, s.Column(key))
}
