package bpmn

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// expression is a condition or a mapping in an engine's language: JUEL, FEEL,
// XPath, Java or a script. They are alike enough for one set of tokens.
type expression struct {
	text   string
	tokens []token
	el     *element

	marked       bool // as an expression, so it is not just words
	feel, juel   bool
	script       bool // in a language where any value counts as true or false
	blurred      bool // its tokens leave something out, as when it is too long
	isCollection bool // it stands for the test that its value has items
}

type token struct {
	kind tokenKind
	text string
}

type tokenKind int

const (
	symbol tokenKind = iota // an operator or a keyword
	word
	number
	quoted
)

const (
	maxExpressionBytes = 16 << 10
	namedArgument      = `\(\s*["']([^"'` + "`" + `]+)["']\s*\)`
)

var (
	lexeme = regexp.MustCompile(`(?s)("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')|(\d+(?:\.\d+)?)|` +
		"(`[^`]+`|" + `\$?[\pL_][\pL\pN_]*)|(===|!==|[=!<>]=|&&|\|\||\.\.|\S)`)
	// placeholder matches ${…} and #{…}, with any braces in their strings.
	placeholder = regexp.MustCompile(`[$#]\{((?:"[^"]*"|'[^']*'|[^}])*)\}`)
	getter      = regexp.MustCompile(`(?:\w+[.:])?(?:getVariable(?:Local)?|getDataObject|vars:get)` + namedArgument)
	// prober matches the calls that name a variable and return something other than its value.
	prober        = regexp.MustCompile(`(?:\w+[.:])?(?:getVariable(?:Local)?Typed|hasVariable(?:Local)?)` + namedArgument)
	enginesGetter = regexp.MustCompile(`^(?:execution\.|task\.|vars:)`)
	stringLiteral = regexp.MustCompile(`(?s)"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'`)
	feelComment   = regexp.MustCompile(`(?s)("(?:\\.|[^\\"])*")|//[^\n]*|/\*.*?\*/`)
	scripting     = regexp.MustCompile(`(?i)script|groovy|python|jython|ruby|^js$`)
	setter        = regexp.MustCompile(`setVariable\(\s*["']([^"']+)["']`)

	keywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof return new " +
		"if then else for in some every satisfies between instance of function var def let const")
	juelKeywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof")
	feelKeywords = strings.Fields(
		"true false null and or not if then else for in return some every satisfies between instance of function")
)

func newExpression(text, language string) *expression {
	x := &expression{text: text, marked: language != "", feel: strings.Contains(strings.ToLower(language), "feel")}
	x.script = scripting.MatchString(language)
	x.blurred = len(text) > maxExpressionBytes
	body := text[:min(len(text), maxExpressionBytes)]
	if rest, found := strings.CutPrefix(body, "="); found {
		body = rest
		x.marked = true
		x.feel = true
	} else if inside := placeholder.FindAllStringSubmatch(body, -1); inside != nil {
		whole := inside[0][0] == body
		x.blurred = x.blurred || opensPlaceholder(placeholder.ReplaceAllString(body, ""))
		body = inside[0][1]
		x.marked = true
		x.juel = true
		for _, match := range inside[1:] {
			body += " ; " + match[1]
		}
		if !whole {
			body += " ; ;" // text around a placeholder makes it no plain test
		}
	}
	x.blurred = x.blurred || x.isScannedWrongly(body)
	if x.feel {
		x.scan(feelComment.ReplaceAllString(body, "$1 "))
	} else {
		x.scan(prober.ReplaceAllString(getter.ReplaceAllString(body, "`$1`"), "probe(`$1`)"))
		x.dropEnvironment()
	}
	return x
}

// isScannedWrongly looks for what tokens do not keep: a $ in a name, a quote that FEEL does not
// have, and a getVariable of something other than the engine.
func (x *expression) isScannedWrongly(body string) bool {
	if x.feel {
		return strings.ContainsAny(feelComment.ReplaceAllString(body, ""), "$'")
	}
	calls := slices.Concat(getter.FindAllStringIndex(body, -1), prober.FindAllStringIndex(body, -1))
	return strings.ContainsAny(stringLiteral.ReplaceAllString(body, ""), "$`") || slices.ContainsFunc(calls, func(at []int) bool {
		return !enginesGetter.MatchString(body[at[0]:at[1]]) || strings.HasSuffix(body[:at[0]], ".")
	})
}

func opensPlaceholder(text string) bool {
	return strings.Contains(text, "${") || strings.Contains(text, "#{")
}

// namedBy returns the variables that the calls of some kind name in a text.
func namedBy(call *regexp.Regexp, text string) (names []string) {
	for _, match := range call.FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	return names
}

// inWords is what a warning calls x.
func (x *expression) inWords() string { return fmt.Sprintf("the expression %.80q", oneLine(x.text)) }

// dropEnvironment turns bpmn-engine's environment.variables.total into total.
func (x *expression) dropEnvironment() {
	var kept []token
	for i := 0; i < len(x.tokens); i++ {
		store := x.at(i + 2).text
		if x.at(i) == (token{word, "environment"}) && !x.is(i-1, ".") && x.is(i+1, ".") && x.is(i+3, ".") &&
			(store == "variables" || store == "output") {
			i += 3
		} else {
			kept = append(kept, x.tokens[i])
		}
	}
	x.tokens = kept
}

func (x *expression) isKeyword(text string) bool {
	if x.feel {
		return slices.Contains(feelKeywords, text)
	}
	return slices.Contains(keywords, text) && (!x.juel || slices.Contains(juelKeywords, text))
}

func (x *expression) scan(body string) {
	for _, match := range lexeme.FindAllStringSubmatch(body, -1) {
		last := len(x.tokens) - 1
		switch text := match[0]; {
		case match[1] != "":
			x.tokens = append(x.tokens, token{quoted, text[1 : len(text)-1]})
		case match[2] != "":
			x.tokens = append(x.tokens, token{number, text})
		case match[4] != "", x.isKeyword(text) && x.at(last) != token{symbol, "."}:
			x.tokens = append(x.tokens, token{symbol, text})
		case x.at(last).kind == word && (x.feel || !x.marked): // such names may have spaces
			x.tokens[last].text += " " + text
		default:
			x.tokens = append(x.tokens, token{word, strings.Trim(text, "`$")})
		}
	}
}

// at returns token i, or the zero token beyond either end.
func (x *expression) at(i int) token {
	if i < 0 || i >= len(x.tokens) {
		return token{}
	}
	return x.tokens[i]
}

func (x *expression) is(i int, symbols ...string) bool {
	return x.at(i).kind == symbol && slices.Contains(symbols, x.at(i).text)
}

// isProse reports whether x is words for people, such as "Yes" or "not in stock".
func (x *expression) isProse(isField func(string) bool) bool {
	for i, t := range x.tokens {
		if (t.kind == word && isField(t.text)) ||
			x.is(i, "=", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "true", "false") {
			return false
		}
	}
	return !x.juel && !strings.HasPrefix(x.text, "=") && !strings.ContainsAny(x.text, "($") && !x.is(0, "return", "!")
}
