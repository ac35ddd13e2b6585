package expr

import (
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/parser"
	"github.com/cockroachdb/apd/v3"

	"github.com/backstitch-bpm/backstitch/versioning"
)

const maxNesting = 250

// lexeme matches a number, as its one group, or anything else that may hold digits.
var lexeme = regexp.MustCompile(`(?s)//[^\n]*` +
	`|[rR](?:""".*?"""|'''.*?'''|"[^"]*"|'[^']*')` +
	`|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'` +
	"|`[^`]*`" + `|[A-Za-z_]\w*` +
	`|(0[xX][0-9a-fA-F]+[uU]?|\d+[uU]|(?:\d*\.)?\d+(?:[eE][+-]?\d+)?)`)

// tree is a syntax tree and the text of its numbers. The parser would round
// those, so it is shown a 1 in the place of each.
type tree struct {
	*ast.AST
	starts   []int // in characters
	numerals []string
}

func parse(source string) (*tree, error) {
	if !utf8.ValidString(source) {
		return nil, errors.New("is not valid UTF-8 text")
	}
	t, masked := &tree{}, []byte(source)
	for _, match := range lexeme.FindAllStringSubmatchIndex(source, -1) {
		if from, to := match[2], match[3]; from >= 0 {
			t.starts = append(t.starts, utf8.RuneCountInString(source[:from]))
			t.numerals = append(t.numerals, source[from:to])
			copy(masked[from:to], "1"+strings.Repeat(" ", to-from))
		}
	}
	p, err := parser.NewParser(parser.EnablePrattParser(true), parser.MaxRecursionDepth(maxNesting))
	if err != nil {
		return nil, err
	}
	input := common.NewTextSource(string(masked))
	parsed, faults := p.Parse(input)
	if all := faults.GetErrors(); len(all) > 0 {
		offset, _ := input.LocationOffset(all[0].Location)
		return nil, syntaxError([]rune(source), int(offset), all[0].Message)
	}
	t.AST = parsed
	return t, nil
}

// habits are what people bring from other languages, and CEL's way to say it.
var habits = [][2]string{
	{"=", "=="}, {"and ", "&&"}, {"or ", "||"}, {"&", "&&"}, {"|", "||"},
	{"“", "straight quotes"}, {"‘", "straight quotes"}, {"${", "the expression without ${ }"},
}

func syntaxError(source []rune, offset int, message string) error {
	if strings.Contains(message, "recursion") {
		return fmt.Errorf("is %w of %d levels of nesting for an expression", versioning.ErrLimit, maxNesting)
	}
	if offset < 0 || offset >= len(source) {
		return &PlacedError{len(source) + 1, errors.New("ends before it is complete")}
	}
	rest, advice := string(source[offset:min(offset+20, len(source))]), ""
	for _, habit := range habits {
		if strings.HasPrefix(strings.ToLower(rest), habit[0]) && !strings.HasPrefix(rest, habit[1]) {
			advice = "; write " + habit[1]
		}
	}
	return &PlacedError{offset + 1, fmt.Errorf("cannot be read from character %d (%q)%s", offset+1, rest, advice)}
}

// number returns the exact value of the literal e, or nil if it has too many digits.
func (t *tree) number(e ast.Expr) *apd.Decimal {
	place, _ := t.SourceInfo().GetOffsetRange(e.ID())
	i, _ := slices.BinarySearch(t.starts, int(place.Start)) // a minus sign may come first
	if i == len(t.numerals) {
		return nil
	}
	numeral := strings.TrimSuffix(strings.ToLower(t.numerals[i]), "u")
	if digits, isHex := strings.CutPrefix(numeral, "0x"); isHex {
		whole, _ := new(big.Int).SetString(digits, 16)
		numeral = whole.String()
	}
	if e.AsLiteral().Value() == int64(-1) {
		numeral = "-" + numeral
	}
	d, _ := readNumber(numeral).(*apd.Decimal)
	return d
}
