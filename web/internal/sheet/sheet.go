// Package sheet reads the rows of a table as people paste them from a spreadsheet or save them as CSV, and
// writes them as CSV. What can be read in two ways is settled by the rest of its column, or else asked about.
package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// MaxBytes is how long a sheet may be.
const MaxBytes = 2 << 20

const (
	maxFaults   = 10
	replacement = '\uFFFD'
)

// Decode returns the text of a file in UTF-8, or in UTF-16 with a byte order mark. It leaves
// the replacement character for whatever is no such text, and [Read] then names the row.
func Decode(file io.Reader) io.Reader {
	noNUL := runes.Map(func(r rune) rune { return cmp.Or(r, replacement) })
	return transform.NewReader(file, transform.Chain(unicode.BOMOverride(unicode.UTF8.NewDecoder()), noNUL))
}

// Target is the table that a sheet is read for.
type Target struct {
	// Columns are in the order in which they are shown.
	Columns []Column
	RowKey  string
	// From is the column that a block of cells was pasted into, if it was.
	From string
}

// Column is a column of the target.
type Column struct {
	versioning.Field
	// ReadOnly says that a sheet may have it, but gives it no values.
	ReadOnly bool
}

// Answers settle what a sheet leaves in doubt. The zero value settles nothing.
type Answers struct {
	// Numbers is [DecimalPoint] or [DecimalComma], and Dates [DayFirst] or [MonthFirst].
	Numbers, Dates Notation
	// SkipUnknown leaves out the columns that the target lacks.
	SkipUnknown bool
}

// Sheet is what was read.
type Sheet struct {
	// Columns are those of the target that it gives values to.
	Columns []versioning.Field
	Rows    []Row
	// FirstNumber is that of the row below the header, which may be blank, or 1 if there is no header.
	FirstNumber int
	// Notes say what was left out or taken for granted.
	Notes []string
}

// Row has a cell for each of the sheet's columns, which is null if it was blank.
type Row struct {
	// Number is the one that a spreadsheet shows beside it.
	Number int
	Cells  versioning.Values
}

// Error says why a sheet was not read.
type Error struct {
	// Faults are sentences, each about one row or column.
	Faults []string
	// These say which of the [Answers] would help.
	AsksNumbers, AsksDates, AsksUnknown bool

	unlisted int
}

func (e *Error) Error() string { return strings.Join(e.Faults, " ") }

func (e *Error) add(format string, args ...any) {
	if len(e.Faults) < maxFaults {
		e.Faults = append(e.Faults, fmt.Sprintf(format, args...))
	} else {
		e.unlisted++
	}
}

func (e *Error) orNil() error {
	if len(e.Faults) == 0 {
		return nil
	}
	if e.unlisted > 0 {
		e.Faults = append(e.Faults, fmt.Sprintf("And %d more.", e.unlisted))
	}
	return e
}

func fault(format string, args ...any) error {
	return &Error{Faults: []string{fmt.Sprintf(format, args...)}}
}

// Read reads a sheet for a table. Its only error is an [*Error].
func Read(text string, target Target, answers Answers) (Sheet, error) {
	if len(text) > MaxBytes {
		return Sheet{}, fault("It is over the limit of %d MB. Bring it in parts.", MaxBytes>>20)
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\uFEFF"))
	if before, _, found := strings.Cut(text, string(replacement)); found {
		return Sheet{}, fault("Row %d is not UTF-8 text. Save the sheet as “CSV UTF-8”, or copy its cells and paste them.",
			strings.Count(before, "\n")+1)
	}
	l, err := target.layOut(text, answers.SkipUnknown)
	switch {
	case err != nil:
		return Sheet{}, err
	case len(l.body) > versioning.MaxRows:
		return Sheet{}, fault("It has %d rows, which is over the limit of 10,000.", len(l.body))
	}
	return l.read(target.RowKey, answers)
}

func (l layout) read(rowKey string, answers Answers) (Sheet, error) {
	s, faults := Sheet{FirstNumber: l.header + 1, Notes: l.notes}, &Error{}
	for _, column := range l.columns {
		s.Columns = append(s.Columns, column.Field)
	}
	notations := l.notations(answers)
	numberOf := map[string]int{}
	for _, r := range l.body {
		row, isBlank := Row{Number: r.number, Cells: versioning.Values{}}, true
		for _, column := range l.columns {
			isBlank = isBlank && isEmpty(r.at(column.place))
		}
		if isBlank { // but for what a formula has left in it
			continue
		}
		for i, column := range l.columns {
			v, err := readCell(column.Field, r.at(column.place), notations[i])
			if err == nil && column.Key == rowKey {
				err = claimKey(numberOf, v, r.number)
			}
			if err != nil {
				faults.add("Row %d: “%s” %v.", r.number, column.Title(), err)
			}
			if errors.Is(err, errDoubt) {
				faults.AsksNumbers = faults.AsksNumbers || isNumber(column.Field)
				faults.AsksDates = faults.AsksDates || !isNumber(column.Field)
			}
			row.Cells[column.Key] = v
		}
		s.Rows = append(s.Rows, row)
	}
	if len(s.Rows) == 0 {
		faults.add("It has no rows.")
	}
	return s, faults.orNil()
}

func claimKey(numberOf map[string]int, key versioning.Value, number int) error {
	switch first := numberOf[key.String()]; {
	case key.IsNull():
		return errors.New("is missing")
	case first != 0:
		return fmt.Errorf("is %.80s, as in row %d. Each row needs its own", key.String(), first)
	}
	numberOf[key.String()] = number
	return nil
}
