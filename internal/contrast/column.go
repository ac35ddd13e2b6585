package contrast

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	// maxDepth and maxParts bound the members of json fields that are tried.
	maxDepth = 3
	maxParts = 200
)

// column is one subject, such as an input or its author, with what the cases have there.
// A case has no cell if its execution did not read the field, as under another version.
type column struct {
	// kind is Value for an input, or else Author or Version.
	kind  Kind
	field string
	part  []string
	cells []cell
	known Count
}

func (c *column) add(o outcome, added cell) {
	added.outcome = o
	c.cells = append(c.cells, added)
	c.known = c.known.plus(added.count())
}

// columnsOf returns all subjects, in the order in which equally clear differences are shown.
func columnsOf(executions []Execution) []column {
	var ends []time.Time
	for _, e := range executions {
		ends = append(ends, e.EndedAt)
	}
	slices.SortFunc(ends, time.Time.Compare)

	version := column{kind: Version}
	inputs, authors := byField{}, byField{}
	for _, e := range executions {
		o := outcome{failed: e.Failed}
		o.turn, _ = slices.BinarySearchFunc(ends, e.EndedAt, time.Time.Compare)
		version.add(o, parsedCell(strconv.Itoa(e.Version), versioning.Integer))
		for field, v := range e.Inputs {
			if !v.IsDigest() { // which says nothing of the value
				inputs.column(Value, field).add(o, cellOf(v))
			}
		}
		for field, name := range e.Authors {
			authors.column(Author, field).add(o, parsedCell(name, versioning.Text))
		}
	}
	return slices.Concat(withParts(inputs.sorted()), []column{version}, authors.sorted())
}

type byField map[string]*column

func (all byField) column(kind Kind, field string) *column {
	if all[field] == nil {
		all[field] = &column{kind: kind, field: field}
	}
	return all[field]
}

func (all byField) sorted() (columns []column) {
	for _, field := range slices.Sorted(maps.Keys(all)) {
		columns = append(columns, *all[field])
	}
	return columns
}

// withParts adds a column for each member of the objects, the outer ones first.
func withParts(columns []column) []column {
	limit := len(columns) + maxParts
	for i := 0; i < len(columns) && len(columns[i].part) < maxDepth; i++ {
		for _, name := range columns[i].memberNames() {
			if len(columns) == limit {
				return columns
			}
			columns = append(columns, columns[i].member(name))
		}
	}
	return columns
}

// memberNames lists those that enough of the column's objects have.
func (c column) memberNames() []string {
	cases := map[string]int{}
	for _, cell := range c.cells {
		for name := range cell.members {
			cases[name]++
		}
	}
	maps.DeleteFunc(cases, func(name string, n int) bool { return n < MinCases || len(name) > maxValueBytes })
	return slices.Sorted(maps.Keys(cases))
}

// member has null for a case that lacks it, as an expression does.
func (c column) member(name string) column {
	member := column{kind: Value, field: c.field, part: append(slices.Clip(c.part), name)}
	for _, cell := range c.cells {
		member.add(cell.outcome, cellOfJSON(cell.members[name]))
	}
	return member
}
