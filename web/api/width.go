package api

import "github.com/backstitch-bpm/backstitch/internal/problem"

// maxWidth bounds the memory of decoded JSON, where two bytes of text can take a hundred.
const maxWidth = 1_000_000

var errTooWide = problem.New(problem.LimitExceeded, "The request is over the limit of 1,000,000 JSON keys and values.")

// isTooWide counts the marks that come before a key or a value, and builds nothing.
func isTooWide(data []byte) bool {
	if len(data) <= maxWidth {
		return false
	}
	width, quoted := 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == ':' || c == '[' || c == '{'):
			width++
		}
	}
	return width > maxWidth
}
