package recovery

// taint is the what-ifs in which something may differ, and the row that last made it so.
type taint struct {
	in  whatIfSet
	row int
}

func (t *taint) add(in whatIfSet, row int) {
	if in != 0 {
		t.in |= in
		t.row = row
	}
}

// dirt says, as a sweep goes down the trace, which fields may have other values next time.
//
// Each cell is a field of its own. Whoever may write a column makes all its cells dirty,
// and whoever reads a column finds it dirty if any of them is.
type dirt struct {
	of      *table
	byField []taint
	// columns has the sum of each column's cells, for as long as none of them changes.
	columns map[int]taint
}

func newDirt(t *table) dirt {
	return dirt{of: t, byField: make([]taint, len(t.fields)), columns: map[int]taint{}}
}

func (d *dirt) cleanAll() {
	clear(d.byField)
	clear(d.columns)
}

func (d *dirt) clean(field int, in whatIfSet) {
	if d.byField[field].in&in != 0 {
		d.byField[field].in &^= in
		d.forgetColumnOf(field)
	}
}

// makeDirty makes fields dirty from a row on.
func (d *dirt) makeDirty(row int, in whatIfSet, fields ...int) {
	if in == 0 {
		return
	}
	for _, field := range fields {
		d.makeOneDirty(row, in, field)
		for _, cell := range d.of.cells[field] {
			d.byField[cell].add(in, row)
		}
	}
}

// makeOneDirty leaves a column's cells alone. So a new list of rows does not touch the rows that stay.
func (d *dirt) makeOneDirty(row int, in whatIfSet, field int) {
	d.byField[field].add(in, row)
	d.forgetColumnOf(field)
}

func (d *dirt) forgetColumnOf(field int) {
	if len(d.columns) == 0 {
		return
	}
	delete(d.columns, field)
	if column, isCell := d.of.columnOf[field]; isCell {
		delete(d.columns, column)
	}
}

func (d *dirt) dirtOn(field int) taint {
	cells := d.of.cells[field]
	if len(cells) == 0 {
		return d.byField[field]
	}
	sum, known := d.columns[field]
	if !known {
		sum = d.byField[field]
		for _, cell := range cells {
			sum.add(d.byField[cell].in, d.byField[cell].row)
		}
		d.columns[field] = sum
	}
	return sum
}
