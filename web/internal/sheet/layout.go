package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// headerWithin is how many rows are searched for a header.
const headerWithin = 30

// layout says where in a sheet the values are.
type layout struct {
	columns []placed
	// header is the number of that row, or 0.
	header int
	body   []record
	notes  []string
}

type placed struct {
	versioning.Field
	place int
}

// layOut takes the separator under which some row names the most columns, and that row as the header.
func (t Target) layOut(text string, skipUnknown bool) (layout, error) {
	var (
		records      []record
		err          error
		header, most int
	)
	for _, separator := range "\t;,|" {
		tried, errTried := split(text, separator)
		for i, r := range tried[:min(len(tried), headerWithin)] {
			if n := t.namedIn(r); n > most {
				records, err, header, most = tried, errTried, i, n
			}
		}
	}
	switch {
	case most == 0:
		return t.withoutHeader(text)
	case err != nil:
		return layout{}, err
	}
	l, err := t.under(records[header], records[header+1:], skipUnknown)
	if header > 0 {
		l.notes = append(l.notes, fmt.Sprintf("Row %d is the header. What stands above it is left out.", records[header].number))
	}
	return l, err
}

// namedIn counts the columns that a row names, if it can be a header.
func (t Target) namedIn(r record) int {
	named, filled := map[string]bool{}, 0
	for _, cell := range r.cells {
		if column, found := t.named(cell); found {
			named[column.Key] = true
		}
		if !isEmpty(cell) {
			filled++
		}
	}
	if len(named) == 1 && filled > 2 {
		return 0
	}
	return len(named)
}

// named finds a column by its key or its label. An exact spelling wins over any other.
func (t Target) named(heading string) (Column, bool) {
	heading, _ = unmarked(heading)
	loose := folded(heading)
	for _, matches := range []func(Column) bool{
		func(c Column) bool { return t.heading(c) == heading },
		func(c Column) bool { return c.Key == heading },
		func(c Column) bool { return loose != "" && (folded(c.Title()) == loose || folded(c.Key) == loose) },
	} {
		if i := slices.IndexFunc(t.Columns, matches); i >= 0 {
			return t.Columns[i], true
		}
	}
	return Column{}, false
}

// heading is a column's label, unless another column goes by that too.
func (t Target) heading(c Column) string {
	isShared := slices.ContainsFunc(t.Columns, func(other Column) bool {
		return other.Key != c.Key && (other.Title() == c.Title() || other.Key == c.Title())
	})
	if isShared {
		return c.Key
	}
	return c.Title()
}

// folded drops what people vary in a name: letter case, spaces and the marks that stand for them.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune("_-.:*", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

func (t Target) under(header record, body []record, skipUnknown bool) (l layout, _ error) {
	l.header = header.number
	l.body = slices.DeleteFunc(body, func(r record) bool { return slices.Equal(r.cells, header.cells) }) // as on each printed page
	faults, met := &Error{}, map[string]bool{}
	for _, r := range l.body {
		if r.width() > len(header.cells) {
			faults.add("Row %d has %d cells, but the header has %d. A value with the separator in it needs quotation marks.",
				r.number, r.width(), len(header.cells))
		}
	}
	var leftOut []string
	for place, heading := range header.cells {
		column, isKnown := t.named(heading)
		name := fmt.Sprintf("“%.80s”", strings.TrimSpace(heading))
		if isEmpty(heading) {
			name = fmt.Sprintf("number %d", place+1)
		}
		switch {
		case !isKnown && !slices.ContainsFunc(l.body, func(r record) bool { return !isEmpty(r.at(place)) }):
		case !isKnown && !skipUnknown:
			faults.AsksUnknown = true
			faults.add("Row %d: the column %s is none of the table’s, which are %s.", header.number, name, titles(t.Columns))
		case !isKnown, column.ReadOnly:
			leftOut = append(leftOut, name)
		case met[column.Key]:
			faults.add("Row %d has the column “%s” twice.", header.number, column.Title())
		default:
			met[column.Key] = true
			l.columns = append(l.columns, placed{column.Field, place})
		}
	}
	if leftOut != nil {
		l.notes = append(l.notes, "These columns are left out, since they are not filled in here: "+strings.Join(leftOut, ", ")+".")
	}
	if l.columns == nil {
		faults.add("It has none of the columns that are filled in here, which are %s.", titles(t.writable()))
	}
	slices.SortFunc(l.columns, func(a, b placed) int { return t.index(a.Key) - t.index(b.Key) })
	return l, faults.orNil()
}

func (t Target) withoutHeader(text string) (l layout, err error) {
	separator := ','
	if t.From != "" || strings.Contains(text, "\t") {
		separator = '\t'
	} else if strings.Contains(text, ";") {
		separator = ';'
	}
	if l.body, err = split(text, separator); err != nil {
		return l, err
	}
	if len(l.body) == 0 {
		return l, fault("It has no rows.")
	}
	widest := slices.MaxFunc(l.body, func(a, b record) int { return len(a.cells) - len(b.cells) })
	columns := t.inOrder(len(widest.cells))
	if separator == ',' && len(columns) == 2 && t.inOrder(1) != nil {
		return l, fault("Row %d may be one value with a comma in it, or two values. Put a header above the rows.", widest.number)
	}
	if columns == nil {
		return l, fault("No row names the columns, and the %d cells of row %d do not fit the table. Put a header above the rows: %s.",
			len(widest.cells), widest.number, titles(t.writable()))
	}
	for place, column := range columns {
		if !column.ReadOnly {
			l.columns = append(l.columns, placed{column.Field, place})
		}
	}
	l.notes = []string{"No row names the columns, so they are taken to be " + titles(columns) + "."}
	return l, nil
}

// inOrder returns the columns that so many cells stand for, or nil: all that are shown,
// those that are filled in, or those without the row key.
func (t Target) inOrder(width int) []Column {
	if from := t.index(t.From); from >= 0 {
		if from+width > len(t.Columns) {
			return nil
		}
		return t.Columns[from : from+width]
	}
	keyless := slices.DeleteFunc(t.writable(), func(c Column) bool { return c.Key == t.RowKey })
	for _, columns := range [][]Column{t.Columns, t.writable(), keyless} {
		if len(columns) == width {
			return columns
		}
	}
	return nil
}

func (t Target) index(key string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Key == key })
}

func (t Target) writable() []Column {
	return slices.DeleteFunc(slices.Clone(t.Columns), func(c Column) bool { return c.ReadOnly })
}

func titles(columns []Column) string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = "“" + column.Title() + "”"
	}
	return strings.Join(names, ", ")
}
