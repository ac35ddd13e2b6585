package history

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"strconv"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/csvtext"
)

var csvColumns = []string{
	"number", "occurred_at", "recorded_at", "type", "actor", "on_behalf_of",
	"activity", "execution", "incident", "plan", "note", "values", "details", "provisional",
}

// writeCSV keeps an event's values together in one cell of JSON, where no spreadsheet rounds a number.
func writeCSV(w io.Writer, events eachEvent) error {
	out := csv.NewWriter(w)
	if err := out.Write(csvColumns); err != nil {
		return err
	}
	err := events(func(e exportedEvent) error {
		row, err := csvRow(e)
		if err != nil {
			return err
		}
		return out.Write(row)
	})
	out.Flush()
	return cmp.Or(err, out.Error())
}

// csvRow puts the members of the event's data that have no column of their own under details.
func csvRow(e exportedEvent) ([]string, error) {
	person := ""
	if e.OnBehalfOf != nil {
		person = *e.OnBehalfOf
	}
	row := []string{
		strconv.Itoa(e.Number), e.OccurredAt.Format(time.RFC3339Nano), e.RecordedAt.Format(time.RFC3339Nano),
		e.Type, csvtext.Cell(e.Actor), csvtext.Cell(person),
	}
	rest := maps.Clone(e.Data)
	for _, member := range []string{"activity", "execution", "incident", "plan", "note", "values"} {
		row = append(row, memberCell(rest[member]))
		delete(rest, member)
	}
	details, errDetails := objectCell(rest)
	provisional, errProvisional := objectCell(e.Provisional)
	return append(row, details, provisional), cmp.Or(errDetails, errProvisional)
}

// memberCell shows a string without its quotes, and anything else as JSON.
func memberCell(raw json.RawMessage) string {
	var text string
	if json.Unmarshal(raw, &text) != nil {
		return string(raw)
	}
	return csvtext.Cell(text)
}

// objectCell is blank for an object with no members.
func objectCell(object any) (string, error) {
	text, err := json.Marshal(object)
	if string(text) == "{}" {
		return "", err
	}
	return string(text), err
}
