package dialect

import (
	"regexp"
	"strings"
)

type token struct {
	kind tokenKind
	text string // as written
}

type tokenKind int

const (
	end tokenKind = iota
	quoted
	numeral
	word
	symbol
)

// lexeme has a group for each kind of token but the end. A numeral takes in any letters and dots
// after it, so that 1e3 or 5L is refused whole and not read as two tokens.
var lexeme = regexp.MustCompile(
	`(?s)^(?:("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')|(\d[\w.]*)|([A-Za-z_]\w*)|([=!<>]=|&&|\|\||.))`)

const spaces = " \t\r\n"

// scan returns the first token of source, and what follows it.
func scan(source string) (token, string) {
	source = strings.TrimLeft(source, spaces)
	groups := lexeme.FindStringSubmatch(source)
	for kind := quoted; int(kind) < len(groups); kind++ {
		if text := groups[kind]; text != "" {
			return token{kind, text}, source[len(text):]
		}
	}
	return token{}, ""
}
