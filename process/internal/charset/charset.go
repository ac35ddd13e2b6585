// Package charset turns the bytes of a file into text. It guesses no encoding and mends nothing.
package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// UTF8 is the encoding of a file that declares none. It passes bad bytes on for [Decode] to find, where
// x/text's would replace them.
var UTF8 = encoding.Nop

// Decode returns a file as UTF-8, with \n for every line ending. A byte order mark overrides the declared encoding.
//
// badLine is the first line that is not text in that encoding, or 0 if there is none.
func Decode(data []byte, declared encoding.Encoding) (text []byte, badLine int) {
	text, _, err := transform.Bytes(unicode.BOMOverride(declared.NewDecoder()), data)
	if err != nil {
		return nil, 1
	}
	// A decoder writes U+FFFD for what it cannot read. Only in bytes that it left alone is that the file's own.
	converted := !bytes.HasSuffix(data, text)

	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	number := 0
	for line := range bytes.Lines(text) {
		number++
		replaced := converted && bytes.ContainsRune(line, utf8.RuneError)
		hasNUL := bytes.ContainsRune(line, 0) // as UTF-16 with no byte order mark has
		if replaced || hasNUL || !utf8.Valid(line) {
			return text, number
		}
	}
	return text, 0
}
