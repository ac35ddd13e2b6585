package versioning

import (
	"fmt"
	"strings"
	"testing"
)

func fileText(id, digit string) string {
	return fmt.Sprintf(`{"id":%q,"name":"scan.pdf","size":3,"media_type":"application/pdf","sha256":%q}`,
		id, strings.Repeat(digit, 64))
}

func TestAFileIsItsObject(t *testing.T) {
	want := fileText("a", "1")
	v, err := Field{Type: File}.Decode([]byte(`{"more": 1, ` + want[1:]))
	if err != nil {
		t.Fatal(err)
	}
	written, _ := v.MarshalJSON()
	if restored, err := Restore(File, written); string(written) != want || restored != v || err != nil {
		t.Errorf("written as %s, and restored as %v, %v", written, restored, err)
	}
	if a, ok := v.Attachment(); !ok || a.Name != "scan.pdf" {
		t.Errorf("Attachment = %v, %v", a, ok)
	}
	if _, ok := parsed(t, JSON, want).Attachment(); ok {
		t.Error("JSON that looks like a file counts as one")
	}
	for _, bad := range []string{`"a"`, `{"id":"a"}`, `[]`, `7`, fileText("", "1"), fileText("a", "x")} {
		if _, err := (Field{Type: File}).Decode([]byte(bad)); err == nil {
			t.Errorf("%s was taken for a file", bad)
		}
	}
}

func TestFilesAreEqualIfTheirContentIs(t *testing.T) {
	scan := parsed(t, File, fileText("a", "1"))
	if !scan.Equal(parsed(t, File, fileText("b", "1"))) {
		t.Error("two uploads of one content differ")
	}
	if scan.Equal(parsed(t, File, fileText("a", "2"))) {
		t.Error("two contents are equal")
	}
}
