package process

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process/internal/expr"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const maxColumns = 200

// pathMarks are the characters by which a path is taken apart.
const pathMarks = ".[]"

// declareTable checks a table's columns, and reports whether it can be used.
func (c *compiler) declareTable(path string, f versioning.Field) bool {
	faults := len(c.errors)
	if strings.ContainsAny(f.Key, pathMarks) {
		c.fail("invalid_key", path+".key", "the table's key %q is used in paths, so it cannot contain . [ or ]", f.Key)
	}
	if f.IsDerived() {
		c.fail("wrong_shape", path+".formula", "a table has no formula, but its columns may")
	}
	if len(f.Columns) > maxColumns {
		c.fail(codeLimit, path+".columns", "%d columns are over the limit of %d", len(f.Columns), maxColumns)
		return false
	}
	var keys []string
	for i, column := range f.Columns {
		c.checkColumn(itemPath(path+".columns", i), column, keys)
		keys = append(keys, column.Key)
	}
	switch key := f.Column(f.RowKey); {
	case f.RowKey == "":
		c.fail("missing", path, "the table %s needs a row_key: the column that tells its rows apart", quoted(f.Key))
	case key == nil:
		c.fail("unknown_name", path+".row_key", "the row key %s is not a column%s", quoted(f.RowKey), c.hint(f.RowKey, keys))
	case key.IsDerived() || (key.Type != versioning.Text && key.Type != versioning.Integer):
		c.fail("invalid_value", path+".row_key", "the row key %q must be a text or integer column with no formula", f.RowKey)
	}
	for _, other := range c.def.Fields {
		column, isUnder := strings.CutPrefix(other.Key, f.Key+".")
		if strings.HasPrefix(other.Key, f.Key+"[") || (isUnder && slices.Contains(keys, column)) {
			c.fail("duplicate_key", path+".key", "the field %q is spelt like a part of the table %q", other.Key, f.Key)
		}
	}
	return len(c.errors) == faults
}

func (c *compiler) checkColumn(path string, column versioning.Field, earlier []string) {
	if column.Type == versioning.Table {
		c.fail("invalid_value", path+".type", "a column cannot be a table")
		return
	}
	c.checkType(path, column)
	switch {
	case !c.checkKey(path+".key", "a column", column.Key):
	case strings.ContainsAny(column.Key, pathMarks):
		c.fail("invalid_key", path+".key", "the column's key %q is used in paths, so it cannot contain . [ or ]", column.Key)
	case slices.Contains(earlier, column.Key):
		c.fail("duplicate_key", path+".key", "there is already a column with the key %q", column.Key)
	}
}

// compileColumns adds the formulas of a table's columns.
func (c *compiler) compileColumns(path string, table *versioning.Field, formulas map[string]versioning.Formula) {
	names := c.names()
	names.Row = table
	names.RowIsBare = true
	for i, column := range table.Columns {
		if !column.IsDerived() {
			continue
		}
		key := versioning.ColumnKey(table.Key, column.Key)
		at := itemPath(path+".columns", i) + ".formula"
		if formula := c.compileScoped(at, "the formula of "+quoted(key), column.Formula, column.Type, names); formula != nil {
			formulas[key] = formula
		}
	}
}

// Rows is how an activity runs once for each row of a table.
type Rows struct {
	Table      *versioning.Field
	Sequential bool
	// Reads are what one execution reads, with the cells of its own row as lines[].qty. Its where counts.
	Reads []string
	// Condition is what its where reads of one row, and ListReads all that decides which rows there are to do.
	Condition, ListReads []string

	where *expr.Expression
}

// RowSplit is the keys of a table's rows, in its order, by whether they get an execution.
type RowSplit struct {
	Items, LeftOut []string
	// Unsure are those of the items for which the where ran past its cost.
	Unsure []string
}

// Split tries the activity's where on each row.
func (r *Rows) Split(schema *versioning.Schema, stored versioning.Lookup) (split RowSplit) {
	rows, known := stored(r.Table.RowsKey()).RowKeys(), versioning.Values{}
	if r.where == nil {
		return RowSplit{Items: rows}
	}
	for _, row := range rows {
		switch holds, doubt := r.where.Test(schema.SelectInRow(stored, r.where.Fields(), row, known)); {
		case doubt != nil:
			split.Items = append(split.Items, row)
			split.Unsure = append(split.Unsure, row)
		case holds:
			split.Items = append(split.Items, row)
		default:
			split.LeftOut = append(split.LeftOut, row)
		}
	}
	return split
}

func (c *compiler) compileRows(path string, a Activity) {
	table, n := c.schema.Table(a.ForEach), c.byKey[a.Key]
	switch _, declared := c.fieldTypes[a.ForEach]; {
	case a.ForEach == "" && (a.Where != "" || a.Sequential):
		c.fail("wrong_shape", path, "where and sequential go with for_each")
	case a.ForEach == "" || n == nil:
	case !declared:
		c.fail("unknown_name", path+".for_each", "%s is for each row of %s, which is not a field%s",
			quoted(a.Key), quoted(a.ForEach), c.hint(a.ForEach, c.fieldKeys))
	case table == nil:
		c.fail("invalid_value", path+".for_each", "%s is for each row of %q, which is not a usable table", quoted(a.Key), a.ForEach)
	default:
		n.Rows = &Rows{Table: table, Sequential: a.Sequential}
		if a.Where != "" {
			names := c.names()
			names.Row = table
			n.Rows.where = c.compileScoped(path+".where", "the where of "+quoted(a.Key), a.Where, versioning.Boolean, names)
		}
		c.checkRowsAreApart(path, a)
	}
}

// checkRowsAreApart refuses an activity whose rows, which run at once, would each read what the others write.
func (c *compiler) checkRowsAreApart(path string, a Activity) {
	written := c.ownColumnsWritten(a)
	for i, name := range a.Reads {
		inputs := c.schema.WithInputs(c.schema.InOwnRow(c.schema.Expand([]string{name}), a.ForEach))
		j := slices.IndexFunc(inputs, func(input string) bool { return slices.Contains(written, input) })
		if j >= 0 && !a.Sequential {
			c.fail("rows_race", itemPath(path+".reads", i),
				"%s reads %q, which is worked out from the %q that its own rows write; make it sequential, or read that later",
				quoted(a.Key), name, inputs[j])
		}
	}
}

// ownColumnsWritten returns the columns of its table that an activity for each row writes. It never writes the row key.
func (p *Process) ownColumnsWritten(a Activity) []string {
	writes := a.Writes
	if writes == nil {
		writes = []string{a.ForEach}
	}
	return slices.DeleteFunc(p.schema.Stored(p.schema.Expand(writes)), func(key string) bool {
		path, isOfTable := p.schema.Path(key)
		return !isOfTable || path.Table.Key != a.ForEach || path.IsRowKey()
	})
}

// declaredNames returns the fields and columns that an activity reads and writes, or nil if they are unknown.
// To write a column is to read which rows there are, unless the activity says that itself.
func (p *Process) declaredNames(a Activity) (reads, writes []string) {
	reads = withoutRepeats(p.schema.Expand(a.Reads))
	writes = p.schema.Stored(withoutRepeats(p.schema.Expand(a.Writes)))
	if table := p.schema.Table(a.ForEach); table != nil {
		writes = slices.DeleteFunc(writes, func(key string) bool { return key == table.RowsKey() })
		if reads == nil || a.ReadsMore {
			reads = p.allThatARowCanRead(a)
		}
		reads = append(reads, table.RowsKey())
	}
	for _, key := range writes {
		if path, isOfTable := p.schema.Path(key); isOfTable && reads != nil && !slices.Contains(writes, path.Table.RowsKey()) {
			reads = append(reads, path.Table.RowsKey())
		}
	}
	return withoutRepeats(reads), writes
}

// allThatARowCanRead leaves out the formulas over what the activity's other rows write.
func (p *Process) allThatARowCanRead(a Activity) (reads []string) {
	racing := p.schema.WithDerived(p.ownColumnsWritten(a))
	for _, f := range p.def.Fields {
		if !slices.Contains(racing, f.Key) {
			reads = append(reads, f.Key)
		}
	}
	return p.schema.Expand(reads)
}

// resolveRows turns the columns that an activity reads of its own table into the cells of one row.
func (p *Process) resolveRows(n *Node) {
	var conditions []string
	if n.Rows.where != nil {
		conditions = n.Rows.where.Fields()
	}
	n.Names = p.schema.InOwnRow(n.Names, n.Rows.Table.Key)
	n.Rows.Reads = p.schema.WithInputs(slices.Concat(n.Names, conditions))
	n.Rows.Condition = p.schema.Stored(p.schema.WithInputs(conditions))
	n.Rows.ListReads = p.schema.WithInputs(append(p.schema.Columns(slices.Clone(conditions)), n.Rows.Table.RowsKey()))
	n.Reads = p.schema.Columns(n.Rows.Reads)
}

func (p *Process) isOwnColumn(n *Node, key string) bool {
	path, isOfTable := p.schema.Path(key)
	return isOfTable && path.Table.Key == n.Rows.Table.Key
}
