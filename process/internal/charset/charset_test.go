package charset

import (
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
)

func TestDecode(t *testing.T) {
	for name, test := range map[string]struct {
		data     string
		declared encoding.Encoding
		want     string
	}{
		"empty":                    {"", UTF8, ""},
		"line endings":             {"a\r\nb\rc\n", UTF8, "a\nb\nc\n"},
		"the file's own U+FFFD":    {"\uFFFD\r\n", UTF8, "\uFFFD\n"},
		"the same after a mark":    {"\uFEFF\uFFFD", UTF8, "\uFFFD"},
		"UTF-16LE":                 {"\xff\xfe\xfc\x00", UTF8, "ü"},
		"UTF-16BE":                 {"\xfe\xff\xd8\x3d\xde\x00", UTF8, "😀"},
		"declared":                 {"\xfc", charmap.Windows1252, "ü"},
		"a mark overrides another": {"\uFEFFü", charmap.Windows1252, "ü"},
	} {
		text, badLine := Decode([]byte(test.data), test.declared)
		if string(text) != test.want || badLine != 0 {
			t.Errorf("%s: got %q and the bad line %d, want %q", name, text, badLine, test.want)
		}
	}
}

func TestDecodeFindsTheFirstBadLine(t *testing.T) {
	for name, test := range map[string]struct {
		data     string
		declared encoding.Encoding
		want     int
	}{
		"Latin-1":                   {"a\r\nb\r\xfc\n\xfc", UTF8, 3},
		"Latin-1 after a mark":      {"\uFEFFa\n\xfc", UTF8, 2},
		"UTF-16 with no mark":       {"a\x00\n\x00", UTF8, 1},
		"UTF-16 that is cut":        {"\xff\xfea\x00\n\x00b", UTF8, 2},
		"half of a surrogate pair":  {"\xff\xfe\n\x00\x3d\xd8a\x00", UTF8, 2},
		"UTF-32":                    {"\xff\xfe\x00\x00a\x00\x00\x00", UTF8, 1},
		"a byte with no character":  {"a\n\x81", charmap.Windows1252, 2},
		"half of a Japanese letter": {"a\n\x82", japanese.ShiftJIS, 2},
	} {
		if _, badLine := Decode([]byte(test.data), test.declared); badLine != test.want {
			t.Errorf("%s: got the line %d, want %d", name, badLine, test.want)
		}
	}
}
