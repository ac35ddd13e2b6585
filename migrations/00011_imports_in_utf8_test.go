package migrations_test

import (
	"database/sql"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

func TestAStoredImportReadsAsItDid(t *testing.T) {
	// The element on the third line of the model is warned of, which shows whether the lines have moved.
	model := func(name string) string {
		return "<definitions>\r\n" + `<process id="p"><task id="a" name="` + name + `"/>` + "\r" +
			`<sequenceFlow sourceRef="a" targetRef="nowhere"/></process></definitions>`
	}
	declares := func(encoding string) string { return `<?xml version="1.0" encoding="` + encoding + `"?>` }
	unmarkedUTF16, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(model("Grüße"))
	must(t, err)
	imports := map[string]struct {
		file, name string
		line       int
	}{
		"UTF-8":                     {declares("UTF-8") + model("Grüße"), "Grüße", 3},
		"as declared":               {declares("KOI8-R") + model("\xc4\xc1"), "да", 3},
		"partly Latin-1":            {declares("UTF-8") + model("Gr\xfcße"), "Grüße", 3},
		"UTF-8 declared as Latin-1": {declares("ISO-8859-1") + model("Grüße"), "Grüße", 3},
		"UTF-8 declared as UTF-16":  {declares("UTF-16") + model("Grüße"), "Grüße", 3},
		"an unknown encoding":       {declares("ANSI") + model("Gr\xfc\xdfe"), "Grüße", 3},
		"UTF-16 with no mark":       {unmarkedUTF16, "Grüße", 3},
		"a byte with no character":  {declares("windows-1252") + model("a\x81"), "a\uFFFD", 3},
		"two marks, and padding":    {"\uFEFF\uFEFF" + model("Grüße") + "\x00\x00", "Grüße", 3},
		"a NUL in a comment":        {"<!--\x00-->" + model("Grüße"), "Grüße", 3},
		"two declarations":          {declares("UTF-8") + declares("KOI8-R") + model("Grüße"), "Grüße", 3},
		"a long declaration":        {"\n<?xml version='1.0'\n?>\n" + model("Gr\xfcße"), "Grüße", 6},
	}
	eachBefore(t, 11, func(t *testing.T, tx *sql.Tx, migrate func()) {
		for key, stored := range imports {
			_, err := tx.ExecContext(t.Context(), "INSERT INTO imports VALUES ($1, $2, '{}')", key, []byte(stored.file))
			must(t, err)
		}
		migrate()
		for key, want := range imports {
			t.Run(key, func(t *testing.T) {
				var source []byte
				must(t, tx.QueryRowContext(t.Context(), "SELECT file FROM imports WHERE key = $1", key).Scan(&source))
				file, err := bpmn.Read(source)
				must(t, err)
				imported, err := file.Import("p", bpmn.Overlay{})
				must(t, err)
				name := imported.Definition().Activities[0].Name
				line := imported.Warnings[len(imported.Warnings)-1].Line
				if name != want.name || line != want.line {
					t.Errorf("got %q and line %d, want %q and line %d", name, line, want.name, want.line)
				}
			})
		}
	})
}
