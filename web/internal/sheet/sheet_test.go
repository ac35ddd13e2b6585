package sheet_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/backstitch-bpm/backstitch/versioning"
	"github.com/backstitch-bpm/backstitch/web/internal/sheet"
)

var table = versioning.Field{Key: "lines", Type: versioning.Table, RowKey: "line", Columns: []versioning.Field{
	{Key: "line", Type: versioning.Integer, Label: "Line"},
	{Key: "article", Type: versioning.Text, Label: "Article"},
	{Key: "qty", Type: versioning.Integer, Label: "Quantity"},
	{Key: "unit_price", Type: versioning.Decimal, Label: "Price"},
	{Key: "amount", Type: versioning.Decimal, Label: "Amount", Formula: "qty * unit_price"},
	{Key: "due", Type: versioning.Date, Label: "Due"},
	{Key: "paid", Type: versioning.Boolean, Label: "Paid"},
}}

var extras = []versioning.Field{
	{Key: "at", Type: versioning.DateTime},
	{Key: "kind", Type: versioning.Choice, Options: []string{"Office", "=Shop"}},
	{Key: "data", Type: versioning.JSON},
}

func targetOf(columns []versioning.Field) sheet.Target {
	target := sheet.Target{RowKey: "line"}
	for _, column := range columns {
		target.Columns = append(target.Columns, sheet.Column{Field: column, ReadOnly: column.IsDerived()})
	}
	return target
}

// read returns the rows of a file, with | between cells and / between rows.
func read(t *testing.T, file string, target sheet.Target, answers sheet.Answers) (string, error) {
	t.Helper()
	text, err := io.ReadAll(sheet.Decode(strings.NewReader(file)))
	if err != nil {
		t.Fatal(err)
	}
	s, err := sheet.Read(string(text), target, answers)
	var rows []string
	for _, row := range s.Rows {
		var cells []string
		for _, column := range s.Columns {
			cells = append(cells, row.Cells[column.Key].String())
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	return strings.Join(rows, " / "), err
}

const (
	header = "line,article,qty,unit_price,due,paid\n"
	clean  = header + "1,Größe A4,1200,1234.50,2027-03-25,true\n2,\"Ink, blue\",3,-0.75,2027-04-03,false\n"
)

func TestASheetAsPeopleHaveItIsTheCleanTable(t *testing.T) {
	utf16 := func(order unicode.Endianness) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(clean)
		return encoded
	}
	for name, file := range map[string]string{
		"clean":             clean,
		"byte order mark":   "\uFEFF" + clean,
		"UTF-16":            utf16(unicode.LittleEndian),
		"UTF-16 big-endian": utf16(unicode.BigEndian),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"empty rows":        "\n,,,,,\n" + strings.ReplaceAll(clean, "\n", "\n\n,,,,,\n"),
		"title":             "Invoice 17, Paper Mill\nPrice\n\n" + clean,
		"repeated header":   strings.Replace(clean, "2,\"", header+"2,\"", 1),
		"empty last column": strings.ReplaceAll(clean, "\n", ",\n"),
		"spaces":            "line, article, qty, unit price, due, paid\n1, Größe A4 , 1200, 1234.50, 2027-03-25, Y\n2, \"Ink, blue\", 3, -0.75, 2027-04-03, N",
		"German": "sep=;\nLine;Article;Quantity;Price;Due;Paid\n" +
			"1;Größe A4;1.200;1.234,50 €;25.03.2027;WAHR\n2;Ink, blue;3;0,75-;03.04.2027;FALSCH\n",
		"American": "LINE\tARTICLE\tQTY\tUNIT_PRICE\tDUE\tPAID\n" +
			"1\tGröße A4\t1,200\t$1,234.50\t3/25/2027 0:00\tYes\n2\tInk, blue\t3\t($0.75)\t4/3/2027\tno\n",
		"another order, with a formula": "Paid;Amount;Due;Price;Quantity;Article;Line\n" +
			"1;#REF!;25 March 2027;1 234,50;1200;Größe A4;1\n0;9;Apr 3, 2027;-0,75;3;Ink, blue;2\n;0,00;;;;;\n",
		"no header":             "1\tGröße A4\t1200\t1234.50\t2027-03-25\tx\n2\tInk, blue\t3\t-0.75\t2027-04-03\tno",
		"no header, as shown":   "1;Größe A4;1200;1234,50;9;2027-03-25;ja\n2;Ink, blue;3;-0,75;9;2027-04-03;nein",
		"no header, and commas": strings.TrimPrefix(clean, header),
	} {
		const want = "1|Größe A4|1200|1234.50|2027-03-25|true / 2|Ink, blue|3|-0.75|2027-04-03|false"
		if got, err := read(t, file, targetOf(table.Columns), sheet.Answers{}); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestCellsAreReadByTheirColumnOrByAnAnswer(t *testing.T) {
	for _, c := range []struct {
		file, from string
		answers    sheet.Answers
		want       string
	}{
		{file: "Price\n1,234\n0,5", want: "1.234 / 0.5"},
		{file: "Price\n1,234\n0.5", want: "1234 / 0.5"},
		{file: "Price\n1,234", answers: sheet.Answers{Numbers: sheet.DecimalComma}, want: "1.234"},
		{file: "Price\n1,234", answers: sheet.Answers{Numbers: sheet.DecimalPoint}, want: "1234"},
		{file: "Quantity\n1,234", want: "1234"},
		{file: "Quantity;Price\n1,000;2,50", want: "1|2.50"},
		{file: "Due\n03/04/2027", answers: sheet.Answers{Dates: sheet.MonthFirst}, want: "2027-03-04"},
		{file: "Due\n03/04/2027\n03/03/2027\n13/03/2027", want: "2027-04-03 / 2027-03-03 / 2027-03-13"},
		{file: "at\n25.3.2027 14:30\n1.4.2027, 2:30:05 pm\n2027-03-01T10:00:00+02:00", want: "2027-03-25T14:30:00Z / 2027-04-01T14:30:05Z / 2027-03-01T10:00:00+02:00"},
		{file: "kind\tdata\nOFFICE\tplain words", want: `Office|"plain words"`},
		{file: "Article\tQuantity\n12\" pipe\t1\n'tis\t2\n\"two\nlines\"\t3", want: "12\" pipe|1 / 'tis|2 / two\nlines|3"},
		{file: "Article;Colour\nInk;blue", answers: sheet.Answers{SkipUnknown: true}, want: "Ink"},
		{file: "1,5\n2,5\n", from: "unit_price", want: "1.5 / 2.5"},
		{file: "2\t1.5\t3\t1 May 2027", from: "qty", want: "2|1.5|2027-05-01"},
	} {
		target := targetOf(append(table.Columns[:7:7], extras...))
		target.From = c.from
		if got, err := read(t, c.file, target, c.answers); got != c.want || err != nil {
			t.Errorf("%q: got %q, %v, want %q", c.file, got, err, c.want)
		}
	}
}

func TestARefusalNamesTheRowAndTheCause(t *testing.T) {
	for file, want := range map[string]string{
		"":                                  "It has no rows.",
		header:                              "It has no rows.",
		"Price\n1,234":                      "Row 2: “Price” has “1,234”, which can be read in two ways: 1234 or 1 point 234.",
		"Price\n1.5\n2,5\n1.234":            "Row 4: “Price” has “1.234”, which can be read in two ways",
		"Quantity\n1.000":                   "Row 2: “Quantity” has “1.000”, which can be read in two ways",
		"Quantity;Price\n1,234;2,50":        "Row 2: “Quantity” must be a whole number",
		"Title\n\nDue\n03/04/2027":          "Row 4: “Due” has “03/04/2027”, which can be read in two ways: 3 April 2027 or 4 March 2027.",
		"Due\n25/03/27":                     "Row 2: “Due” must be a date",
		"Due\n0027-03-01":                   "Row 2: “Due” has “0027-03-01”, whose year is before 1000.",
		"Article,Paid\n\"a\nb\",y\nc,maybe": "Row 3: “Paid” must be true or false",
		"Line,Price\n1,2\n01,3":             "Row 3: “Line” is 1, as in row 2.",
		"Line,Price\n1,2\n,3":               "Row 3: “Line” is missing.",
		"Line,Price\n1,2\nTotal,2":          "Row 3: “Line” must be a whole number",
		"Line,Price\n1,2,50":                "Row 2 has 3 cells, but the header has 2.",
		"Line,Price,Colour\n1,2,red":        "Row 1: the column “Colour” is none of the table’s",
		"Line,Price,\n1,2,50":               "Row 1: the column number 3 is none of the table’s",
		"Line,Price,unit_price\n1,2,3":      "Row 1 has the column “Price” twice.",
		"Amount\n3":                         "It has none of the columns that are filled in here",
		"Line,Article\n1,\"Ink\n2,Paper":    "Row 2 has a quotation mark that is not closed",
		"Line,Article\n1,2\"\n2,\"a\n3,b":   "Row 3 has a quotation mark that is not closed",
		"Line,Article\n1,Gr\xf6\xdfe":       "Row 2 is not UTF-8 text.",
		"PK\x03\x04\x00":                    "Row 1 is not UTF-8 text.",
		"a\tb":                              "the 2 cells of row 1 do not fit the table",

		"Price\n" + strings.Repeat("x\n", 12):    "And 2 more.",
		"Price\n" + strings.Repeat("1\n", 10001): "It has 10001 rows, which is over the limit of 10,000.",
		strings.Repeat("x", sheet.MaxBytes+1):    "It is over the limit of 2 MB.",
	} {
		_, err := read(t, file, targetOf(table.Columns), sheet.Answers{})
		refusal, isRefusal := errors.AsType[*sheet.Error](err)
		if !isRefusal || !strings.Contains(err.Error(), want) {
			t.Errorf("%.50q: got %v, want %q", file, err, want)
		} else if asks := refusal.AsksNumbers || refusal.AsksDates; asks != strings.Contains(want, "two ways") {
			t.Errorf("%.50q: asks is %v", file, asks)
		}
	}
}

func TestNoTextIsWrittenAsAFormulaOrANumber(t *testing.T) {
	for _, text := range []string{"=1+1", "+49 30", "-x", "@SUM(A1)", " =1", "007", "1-2", "TRUE"} {
		v, _ := versioning.Parse(versioning.Text, text)
		var file bytes.Buffer
		err := sheet.Write(&file, table.Columns[1:2], []versioning.Row{{Cells: versioning.Values{"article": v}}})
		if want := "\uFEFFArticle\r\n'" + text + "\r\n"; file.String() != want || err != nil {
			t.Errorf("got %q, %v, want %q", file.String(), err, want)
		}
	}
}

func TestWhatIsWrittenIsReadBackTheSame(t *testing.T) {
	columns := append([]versioning.Field{table.Columns[0], table.Columns[1], table.Columns[3], table.Columns[5], table.Columns[6]}, extras...)
	texts := map[string]*rapid.Generator[string]{
		"article":    rapid.StringMatching(`[-=+@'" \t\n,;|.0-9aä]{0,6}|Line|Price`),
		"unit_price": rapid.StringMatching(`-?[0-9]{1,4}(\.[0-9]{2,3})?`),
		"due":        rapid.StringMatching(`20[0-9]{2}-0[1-9]-[01][1-9]`),
		"paid":       rapid.SampledFrom([]string{"true", "false"}),
		"at":         rapid.SampledFrom([]string{"2027-03-01T10:00:00Z", "2027-03-01T10:00:00.25+05:30"}),
		"kind":       rapid.SampledFrom(extras[1].Options),
		"data":       rapid.SampledFrom([]string{`{"a":[1,"b"]}`, `"words"`, `-1.50`, `true`}),
	}
	rapid.Check(t, func(t *rapid.T) {
		rows := make([]versioning.Row, rapid.IntRange(1, 4).Draw(t, "rows"))
		for i := range rows {
			rows[i].Cells = versioning.Values{}
			rows[i].Cells["line"], _ = columns[0].Parse(strings.Repeat("1", i+1))
			for _, column := range columns[1:] {
				if rapid.Bool().Draw(t, "has") {
					rows[i].Cells[column.Key], _ = column.Parse(texts[column.Key].Draw(t, column.Key))
				}
			}
		}
		var file bytes.Buffer
		errWrite := sheet.Write(&file, columns, rows)
		s, err := sheet.Read(file.String(), targetOf(columns), sheet.Answers{})
		if err != nil || errWrite != nil || len(s.Rows) != len(rows) {
			t.Fatalf("%q: %d rows, %v, %v", file.String(), len(s.Rows), errWrite, err)
		}
		for i, row := range s.Rows {
			for _, column := range columns {
				if got, want := row.Cells[column.Key], rows[i].Cells[column.Key]; got != want {
					t.Fatalf("%q: got %q, want %q", file.String(), got, want)
				}
			}
		}
	})
}
