package bpmn

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var (
	inUTF8   = model(`<task id="a" name="Prüfen"/>`)
	inLatin1 = strings.ReplaceAll(inUTF8, "ü", "\xfc")
)

func declares(encoding string) string {
	return `<?xml version="1.1" encoding="` + encoding + `"?>` + "\r\n"
}

func inUTF16(t *testing.T, text string) string {
	t.Helper()
	encoded, err := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestAFileIsReadInItsEncoding(t *testing.T) {
	for name, source := range map[string]string{
		"UTF-8":                     declares("utf-8") + inUTF8,
		"no declaration":            inUTF8,
		"Latin-1":                   declares("ISO-8859-1") + inLatin1,
		"ASCII declared as Latin-1": declares("ISO-8859-1") + strings.ReplaceAll(inUTF8, "ü", "&#252;"),
		"UTF-16":                    inUTF16(t, "\uFEFF"+declares("UTF-16")+inUTF8),
		"UTF-16 by its mark":        inUTF16(t, "\uFEFF"+declares("UTF-8")+inUTF8),
		"UTF-8 by its mark":         "\uFEFF" + declares("ISO-8859-1") + inUTF8,
	} {
		t.Run(name, func(t *testing.T) {
			if got := imported(t, source, Overlay{}).Definition().Activities[0].Name; got != "Prüfen" {
				t.Errorf("got %q", got)
			}
			if !IsXML([]byte(source)) {
				t.Error("it is not taken for XML")
			}
		})
	}
}

func TestAFileThatIsNotInItsEncodingIsRefused(t *testing.T) {
	for source, want := range map[string]string{
		declares("UTF-8") + inLatin1:             "line 3: this line is not valid UTF-8 text",
		inLatin1:                                 "line 2: this line is not valid Unicode text",
		declares("Shift_JIS") + "\n\x82<":        "line 3: this line is not valid Shift_JIS text",
		declares("ISO-8859-1") + inUTF8:          "line 3: this line is UTF-8, but the file declares ISO-8859-1",
		declares("UTF-16") + inUTF8:              "line 1: the file declares UTF-16, but is not saved in it",
		declares("ANSI") + inLatin1:              `line 1: the file declares the unknown encoding "ANSI"`,
		inUTF16(t, inUTF8):                       "line 1: this line is not valid Unicode text",
		inUTF16(t, "\uFEFF"+inUTF8) + "\xd8\x00": "line 2: this line is not valid Unicode text",
	} {
		_, err := Read([]byte(source))
		if err == nil || !strings.Contains(err.Error(), want+"; save the file as UTF-8") {
			t.Errorf("%.50q: got %v, want %s", source, err, want)
		}
	}
}
