package bpmn

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/backstitch-bpm/backstitch/process/internal/charset"
)

var (
	declaration       = regexp.MustCompile(`^\s*<\?xml\s[^<>]*\?>`)
	encodingAttribute = regexp.MustCompile(`encoding\s*=\s*["']([^"']+)`)
)

const howToSave = `save the file as UTF-8, and have it declare encoding="UTF-8"`

// IsXML reports whether data begins as XML does, and so is no YAML or JSON.
func IsXML(data []byte) bool {
	text, _ := charset.Decode(data, charset.UTF8)
	return beginsAsXML(text)
}

func beginsAsXML(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("<"))
}

// decode returns the text of a file, read in the encoding that it declares.
func decode(data []byte) ([]byte, error) {
	name, declared, err := declaredEncoding(data)
	if err != nil {
		return nil, err
	}
	text, badLine := charset.Decode(data, declared)
	if badLine > 0 {
		return nil, refusal("syntax", badLine, "this line is not valid %s text; %s", name, howToSave)
	}
	// An encoding such as Latin-1 takes any bytes, and would make "Ã¼" of the "ü" in a file that was saved as UTF-8.
	if declared != charset.UTF8 && utf8.Valid(data) {
		if line := firstLineBeyondASCII(text); line > 0 {
			return nil, refusal("syntax", line, "this line is UTF-8, but the file declares %s; %s", name, howToSave)
		}
	}
	return withoutDeclaration(text), nil
}

// declaredEncoding finds no declaration behind a byte order mark, which would override it anyway.
func declaredEncoding(data []byte) (name string, declared encoding.Encoding, err error) {
	match := encodingAttribute.FindSubmatch(declaration.Find(data))
	if match == nil {
		return "Unicode", charset.UTF8, nil
	}
	name = strings.TrimSpace(string(match[1]))
	declared, err = htmlindex.Get(name)
	if err != nil {
		return "", nil, refusal("syntax", 1, "the file declares the unknown encoding %.40q; %s", name, howToSave)
	}
	switch standardName, _ := htmlindex.Name(declared); standardName {
	case "utf-8":
		return name, charset.UTF8, nil
	case "utf-16le", "utf-16be":
		return "", nil, refusal("syntax", 1, "the file declares %s, but is not saved in it; %s", name, howToSave)
	default:
		return name, declared, nil
	}
}

// firstLineBeyondASCII returns 0 if all of the text is ASCII.
func firstLineBeyondASCII(text []byte) int {
	offset := slices.IndexFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
	if offset < 0 {
		return 0
	}
	return 1 + bytes.Count(text[:offset], []byte("\n"))
}

// withoutDeclaration keeps the numbers of the lines. encoding/xml would refuse a declaration of XML 1.1.
func withoutDeclaration(text []byte) []byte {
	return declaration.ReplaceAllFunc(text, func(found []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(found, []byte("\n")))
	})
}
