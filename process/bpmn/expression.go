package bpmn

import (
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

const maxExpressionBytes = 16 << 10

var (
	lexeme = regexp.MustCompile(`(?s)("(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')|(\d+(?:\.\d+)?)|` +
		"(`[^`]+`|" + `\$?[\pL_][\pL\pN_]*)|(===|!==|[=!<>]=|&&|\|\||\.\.|\S)`)
	// placeholder matches ${…} and #{…}, with any braces in their strings.
	placeholder = regexp.MustCompile(`[$#]\{((?:"[^"]*"|'[^']*'|[^}])*)\}`)
	getter      = regexp.MustCompile(`(?:\w+[.:])?(?:getVariable(?:Local|Typed)?|getDataObject|hasVariable|vars:get)\(\s*["']([^"'` + "`" + `]+)["']\s*\)`)
	setter      = regexp.MustCompile(`setVariable\(\s*["']([^"']+)["']`)

	keywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof return new " +
		"if then else for in some every satisfies between instance of function var def let const")
	// builtIn are the names that engines and Java provide, which are no variables.
	builtIn = strings.Fields("execution task kcontext authenticatedUserId org com java secrets")
)

func newExpression(text, language string) *expression {
	x := &expression{text: text, marked: language != "", feel: strings.Contains(strings.ToLower(language), "feel")}
	body := text[:min(len(text), maxExpressionBytes)]
	if rest, found := strings.CutPrefix(body, "="); found {
		body, x.marked, x.feel = rest, true, true
	} else if inside := placeholder.FindAllStringSubmatch(body, -1); inside != nil {
		whole := inside[0][0] == body
		body, x.marked, x.juel = inside[0][1], true, true
		for _, match := range inside[1:] {
			body += " ; " + match[1]
		}
		if !whole {
			body += " ; ;" // text around a placeholder makes it no plain test
		}
	}
	x.scan(getter.ReplaceAllString(body, "`$1`"))
	return x
}

func (x *expression) scan(body string) {
	for _, match := range lexeme.FindAllStringSubmatch(body, -1) {
		last := len(x.tokens) - 1
		switch text := match[0]; {
		case match[1] != "":
			x.tokens = append(x.tokens, token{quoted, text[1 : len(text)-1]})
		case match[2] != "":
			x.tokens = append(x.tokens, token{number, text})
		case match[4] != "", slices.Contains(keywords, text) && x.at(last) != token{symbol, "."}:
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
		if (t.kind == word && isField(t.text)) || x.is(i, "=", "==", "===", "!=", "!==", "<", "<=", ">", ">=", "true", "false") {
			return false
		}
	}
	return !x.juel && !strings.HasPrefix(x.text, "=") && !strings.ContainsAny(x.text, "($") && !x.is(0, "return", "!")
}

// names lists the variables that x names.
func (x *expression) names() (names []string) {
	bound := map[string]bool{}
	for i, t := range x.tokens {
		switch {
		case t.kind != word, x.is(i-1, "."), x.is(i+1, "("), bound[t.text], slices.Contains(builtIn, t.text):
		case x.is(i-1, "for", "some", "every", "var", "def", "let", "const"):
			bound[t.text] = true
		case x.is(i+1, ":") && (x.is(i-1, "{", ",", "(") || x.is(i+3, "(")) && !x.is(i-1, "?"): // a key, or a function's prefix
		case x.callsService(i):
		default:
			names = append(names, toKey(t.text))
		}
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" })
}

var accessor = regexp.MustCompile(`^(get|is|has|equals|contains|size|length|prop|startsWith|endsWith|to[A-Z]|compareTo)`)

// callsService reports whether the name at i is a bean or a class, on which a method is called for more than its data.
func (x *expression) callsService(i int) bool {
	if !x.is(i+1, ".") || !x.is(i+3, "(") {
		return false
	}
	name := x.at(i).text
	return !accessor.MatchString(x.at(i+2).text) || strings.HasSuffix(name, "Service") || (name >= "A" && name < "[")
}
