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
	script       bool // in a language where any value counts as true or false
	cut          bool // it is too long, and only its beginning was read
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
	prober      = regexp.MustCompile(`(?:\w+[.:])?(?:getVariable(?:Local)?Typed|hasVariable(?:Local)?)` + namedArgument)
	feelComment = regexp.MustCompile(`(?s)("(?:\\.|[^\\"])*")|//[^\n]*|/\*.*?\*/`)
	scripting   = regexp.MustCompile(`(?i)script|groovy|python|jython|ruby|^js$`)
	setter      = regexp.MustCompile(`setVariable\(\s*["']([^"']+)["']`)

	keywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof return new " +
		"if then else for in some every satisfies between instance of function var def let const")
	juelKeywords = strings.Fields("true false null and or not eq ne lt gt le ge div mod empty instanceof")
	feelKeywords = strings.Fields(
		"true false null and or not if then else for in return some every satisfies between instance of function")
	// builtIn are the names that engines and Java provide, which are no variables.
	builtIn = strings.Fields("execution task kcontext authenticatedUserId org com java secrets")
)

func newExpression(text, language string) *expression {
	x := &expression{text: text, marked: language != "", feel: strings.Contains(strings.ToLower(language), "feel")}
	x.script = scripting.MatchString(language)
	x.cut = len(text) > maxExpressionBytes
	body := text[:min(len(text), maxExpressionBytes)]
	if rest, found := strings.CutPrefix(body, "="); found {
		body = rest
		x.marked = true
		x.feel = true
	} else if inside := placeholder.FindAllStringSubmatch(body, -1); inside != nil {
		whole := inside[0][0] == body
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
	if x.feel {
		x.scan(feelComment.ReplaceAllString(body, "$1 "))
	} else {
		x.scan(prober.ReplaceAllString(getter.ReplaceAllString(body, "`$1`"), "probe(`$1`)"))
		x.dropEnvironment()
	}
	return x
}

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

func (x *expression) isBuiltIn(name string) bool {
	return slices.Contains(builtIn, name) && (!x.feel || name == "secrets")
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

// names lists the variables that x names.
func (x *expression) names() (names []string) {
	bound := map[string]bool{}
	for i, t := range x.tokens {
		switch {
		case t.kind != word, x.is(i-1, "."), x.is(i+1, "("), bound[t.text], x.isBuiltIn(t.text):
		case x.is(i-1, "for", "some", "every", "var", "def", "let", "const"):
			bound[t.text] = true
		case x.is(i+1, ":") && (x.is(i-1, "{", ",", "(") || x.is(i+3, "(")) &&
			!x.is(i-1, "?"): // a key, or a function's prefix
		case x.callsService(i):
		default:
			names = append(names, toKey(t.text))
		}
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" })
}

// receivers lists what names leaves out as a bean or a class, though it may be a variable.
func (x *expression) receivers() (names []string) {
	for i, t := range x.tokens {
		if t.kind == word && !x.is(i-1, ".") && x.callsService(i) {
			names = append(names, t.text)
		}
	}
	return names
}

// isOpaque reports whether x can reach variables that it does not name.
func (x *expression) isOpaque() bool {
	return x.cut || (!x.feel && (len(x.receivers()) > 0 || slices.ContainsFunc(x.tokens, func(t token) bool {
		return t == token{word, "execution"} || t == token{word, "task"} || t == token{word, "kcontext"}
	})))
}

var accessor = regexp.MustCompile(
	`^(get|is|has|equals|contains|size|length|prop|startsWith|endsWith|to[A-Z]|compareTo)`)

// callsService reports whether the name at i is a bean or a class, on which a method is called for more than its data.
func (x *expression) callsService(i int) bool {
	if !x.is(i+1, ".") || !x.is(i+3, "(") {
		return false
	}
	name := x.at(i).text
	return !accessor.MatchString(x.at(i+2).text) || strings.HasSuffix(name, "Service") || (name >= "A" && name < "[")
}

// readsOf returns the fields that a condition reads, and whether it may read others too.
func (b *builder) readsOf(x *expression) (names []string, more bool) {
	names = x.names()
	for _, name := range x.receivers() {
		if b.fields.has(name) {
			names = distinct(append(names, name))
		}
	}
	return names, x.isOpaque()
}
