package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/csvtext"
	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/typed"
)

// Write writes rows as CSV that [Read] gives back as they are, without a question. Of a file it writes only the name.
// It begins with a byte order mark, by which a spreadsheet knows UTF-8.
func Write(w io.Writer, columns []versioning.Field, rows []versioning.Row) error {
	var t Target
	for _, column := range columns {
		t.Columns = append(t.Columns, Column{Field: column})
	}
	records := make([][]string, len(rows)+1)
	for _, column := range t.Columns {
		records[0] = append(records[0], marked(t.heading(column)))
		for i, cell := range cellsOf(column.Field, rows) {
			records[i+1] = append(records[i+1], cell)
		}
	}
	if _, err := io.WriteString(w, "\uFEFF"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	out.UseCRLF = true
	return out.WriteAll(records)
}

func cellsOf(column versioning.Field, rows []versioning.Row) []string {
	cells := make([]string, len(rows))
	doubtful, showsPoint := -1, false
	for i, row := range rows {
		switch v := row.Cells[column.Key]; v.Type() {
		case versioning.Text, versioning.Choice, versioning.JSON:
			cells[i] = marked(v.String())
		case versioning.File:
			file, _ := v.Attachment()
			cells[i] = marked(file.Name)
		case versioning.Decimal:
			cells[i] = v.String()
			if len(typed.Decimal(cells[i])) > 1 {
				doubtful = i
			} else if strings.Contains(cells[i], ".") {
				showsPoint = true
			}
		default:
			cells[i] = v.String()
		}
	}
	if doubtful >= 0 && !showsPoint { // 1.250 may be a number of thousands, but 01.250 may not
		digits := strings.TrimPrefix(cells[doubtful], "-")
		cells[doubtful] = strings.TrimSuffix(cells[doubtful], digits) + "0" + digits
	}
	return cells
}

// converted matches text that a spreadsheet would make a date, a time, a percentage or a truth value of.
var converted = regexp.MustCompile(`(?i)^(?:[\d\s./:%-]+|true|false|)$`)

func needsMark(text string) bool {
	return csvtext.NeedsMark(text) || converted.MatchString(text) || text != strings.TrimSpace(text)
}

func marked(text string) string {
	if needsMark(text) {
		return csvtext.Mark + text
	}
	return text
}

// unmarked is the reverse of marked. Text with no mark loses the spaces around it.
func unmarked(cell string) (text string, isMarked bool) {
	if text, found := strings.CutPrefix(cell, csvtext.Mark); found && needsMark(text) {
		return text, true
	}
	return strings.TrimSpace(cell), false
}
