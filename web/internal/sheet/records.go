package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
)

// record is a row of a sheet that is not empty, as text.
type record struct {
	number int
	cells  []string
}

func (r record) at(place int) string {
	if place < len(r.cells) {
		return r.cells[place]
	}
	return ""
}

// width counts up to the last cell that has anything in it.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && isEmpty(r.cells[n-1]) {
		n--
	}
	return n
}

func isEmpty(cell string) bool { return strings.TrimSpace(cell) == "" }

// split returns the records of a text, and with an error those before it.
func split(text string, separator rune) ([]record, error) {
	records, err := splitWith(text, separator, false)
	if errors.Is(err, csv.ErrBareQuote) { // as in 12" pipe, which a spreadsheet copies as it is
		records, err = splitWith(text, separator, true)
	}
	if broken, isBroken := errors.AsType[*csv.ParseError](err); isBroken {
		return records, fault("Row %d has a quotation mark that is not closed where its cell ends.", broken.StartLine)
	}
	return records, err
}

func splitWith(text string, separator rune, bareQuotes bool) (records []record, _ error) {
	in := csv.NewReader(strings.NewReader(text))
	in.Comma, in.FieldsPerRecord, in.LazyQuotes, in.TrimLeadingSpace = separator, -1, bareQuotes, separator != '\t'
	for breaksInCells := 0; ; {
		cells, err := in.Read()
		if errors.Is(err, io.EOF) {
			return records, nil
		} else if err != nil {
			return records, err
		}
		line, _ := in.FieldPos(0)
		hasSwallowedRows := func(cell string) bool { return strings.Contains(cell, "\n") && strings.ContainsRune(cell, separator) }
		if bareQuotes && slices.ContainsFunc(cells, hasSwallowedRows) {
			return records, &csv.ParseError{StartLine: line, Err: csv.ErrQuote}
		}
		if r := (record{line - breaksInCells, cells}); r.width() > 0 {
			records = append(records, r)
		}
		breaksInCells += strings.Count(strings.Join(cells, ""), "\n")
	}
}
