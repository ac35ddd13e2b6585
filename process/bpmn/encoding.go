package bpmn

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstitch-bpm/backstitch/process"
)

var (
	declaration      = regexp.MustCompile(`^\s*<\?xml\s[^<>]*\?>`)
	declaredEncoding = regexp.MustCompile(`encoding\s*=\s*["']([^"']*)`)
)

// IsXML reports whether data begins as XML does, and so is no YAML or JSON.
func IsXML(data []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(data, "\x00\t\r\n \uFEFF\uFFFD"), []byte("<"))
}

// toUTF8 returns the text of a file with \n for every line ending, and its XML
// declaration blanked. The bytes count for more than the declaration, which
// editors leave as it was when they save in another encoding.
func toUTF8(data []byte) (text []byte, warnings process.Findings, err error) {
	if wide := utf16Of(data); wide != nil {
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return nil, nil, refusal("syntax", 1, "the file is not valid UTF-16")
		}
	}
	data = bytes.TrimLeft(data, "\uFEFF")
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	head, name := declaration.Find(data), "utf-8"
	if match := declaredEncoding.FindSubmatch(head); match != nil {
		name = strings.ToLower(string(match[1]))
	}
	data = append(bytes.Repeat([]byte("\n"), bytes.Count(head, []byte("\n"))), data[len(head):]...)
	if utf8.Valid(data) {
		return data, nil, nil
	}
	if declared, err := htmlindex.Get(name); err == nil && !strings.HasPrefix(name, "utf") {
		if text, err := declared.NewDecoder().Bytes(data); err == nil {
			return text, nil, nil
		}
	}
	text, line := mend(data)
	return text, process.Findings{warning("encoding", line,
		"this line is not in the file's encoding, %.40s; such bytes were read as Windows-1252 (Latin-1)", name)}, nil
}

func utf16Of(data []byte) encoding.Encoding {
	switch {
	case len(data) < 2:
	case data[0] == 0xFF && data[1] == 0xFE, data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case data[0] == 0xFE && data[1] == 0xFF, data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

// mend reads each byte that is not UTF-8 as Windows-1252, and returns the line of the first.
func mend(data []byte) (text []byte, line int) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			if r = charmap.Windows1252.DecodeByte(data[0]); line == 0 {
				line = 1 + bytes.Count(text, []byte("\n"))
			}
		}
		text, data = utf8.AppendRune(text, r), data[size:]
	}
	return text, line
}
