// Package csvtext keeps text from being run as a formula, or read as a number, when a spreadsheet opens a CSV file.
package csvtext

import "regexp"

// Mark goes before such a text.
const Mark = "'"

// notPlain also matches text that begins with the mark itself, so that the mark can always be taken off.
var notPlain = regexp.MustCompile(`^(?:['\t\r\n]|[\s\p{Z}\p{C}]*[=+\-@＝＋－＠]|\s*[\d.,]+(?:[eE][+-]?\d+)?\s*$)`)

// NeedsMark reports whether a spreadsheet would take text for something else.
func NeedsMark(text string) bool { return notPlain.MatchString(text) }

// Cell returns text with the mark, if it needs one.
func Cell(text string) string {
	if NeedsMark(text) {
		return Mark + text
	}
	return text
}
