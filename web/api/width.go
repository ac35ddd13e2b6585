package api

import "github.com/backstitch-bpm/backstitch/internal/problem"

// maxWidth bounds the memory of decoded JSON, where two bytes of text can take a hundred.
const maxWidth = 2_000_000

var errTooWide = problem.New(problem.LimitExceeded, "The request is over the limit of 2,000,000 JSON keys and values.")

// deepest is where encoding/json gives up. A value's own limit is far less, and is checked later.
const deepest = 10_000

// checkWidth counts the marks that come before a key or a value, and builds nothing.
func checkWidth(data []byte) error {
	if len(data) <= maxWidth {
		return nil
	}
	width, depth, quoted := 0, 0, false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ',', c == ':':
			width++
		case c == '[', c == '{':
			width, depth = width+1, depth+1
		case c == ']', c == '}':
			depth--
		}
		if depth > deepest {
			return nil // the decoder stops here too, and names the limit on nesting
		} else if width > maxWidth {
			return errTooWide
		}
	}
	return nil
}
