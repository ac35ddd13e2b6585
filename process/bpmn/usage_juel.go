package bpmn

import (
	"regexp"
	"slices"
)

var (
	juelSymbols = wordsOf(`( ) [ ] . , ; ? : + - * / % ! == != < <= > >= && ||
		true false null and or not eq ne lt gt le ge div mod empty`)
	// pureFunctions use nothing but their arguments. newExpression writes hasVariable as probe.
	pureFunctions = wordsOf("now dateTime currentUser currentUserGroups S JSON XML probe")
	// pureMethods are those of texts, numbers, collections, dates and Spin's values that change nothing.
	pureMethods = wordsOf(`equals equalsIgnoreCase compareTo contains containsKey size length get indexOf
		startsWith endsWith matches substring concat trim toString toLowerCase toUpperCase intValue longValue doubleValue
		before after toDate plusDays plusHours plusMinutes plusWeeks minusDays
		prop hasProp elements value stringValue numberValue boolValue`)
	beanGetter = regexp.MustCompile(`^(?:get|is)[A-Z]`)

	// builtIn are the names that engines and Java provide. Through most, code can reach every variable.
	builtIn = wordsOf(`execution task externalTask caseExecution variableContainer connector kcontext environment
		authenticatedUserId org com java`)
	// identities are what an execution says about itself, which is in no variable.
	identities = wordsOf(`id processInstanceId processDefinitionId businessKey processBusinessKey processInstanceBusinessKey
		getId getProcessInstanceId getProcessDefinitionId getBusinessKey getProcessBusinessKey`)
)

// juelUsage also serves for the names in a script. A bean looks like a variable and its properties can run any
// code, so they are understood only on what isVariable vouches for.
func (x *expression) juelUsage(isVariable func(string) bool) (u usage) {
	isClear := x.juel && !x.script && !x.blurred
	var receivers []string
	locals := wordSet{}
	for i, t := range x.tokens {
		switch {
		case t.kind == symbol:
			isClear = isClear && juelSymbols[t.text] && (t.text != "(" || !x.is(i-1, ")", "]"))
		case t.kind != word:
		case x.is(i-1, "."):
			isClear = isClear && (!x.is(i+1, "(") || x.isPureMethod(i) || x.setsVariable(i-2))
		case x.is(i+1, "("):
			isClear = isClear && pureFunctions[t.text]
		case x.is(i-1, "var", "def", "let", "const"), locals[t.text]:
			locals[t.text] = true
		case x.is(i+1, ":") && x.is(i+3, "(") && !x.is(i-1, "?"): // a function's prefix, or the end of a branch
			isClear = false
		case x.setsVariable(i):
			u.writes = append(u.writes, x.at(i+4).text)
		case builtIn[t.text] && isVariable(t.text):
			u.reads = append(u.reads, t.text)
			isClear = false
		case builtIn[t.text]:
			isClear = isClear && x.asksIdentity(i)
		case x.is(i+1, ".") && x.is(i+3, "(") && !x.isPureMethod(i+2):
			receivers = append(receivers, t.text)
		default:
			u.reads = append(u.reads, t.text)
			isClear = isClear && (!x.is(i+1, ".", "[") || isVariable(t.text))
		}
	}
	u.reads = append(u.reads, slices.DeleteFunc(receivers, func(name string) bool { return !isVariable(name) })...)
	u.readsMore = !isClear
	u.writesMore = !isClear
	return u
}

// isPureMethod reports whether the method named at i only looks at its receiver and its arguments.
func (x *expression) isPureMethod(i int) bool {
	return pureMethods[x.at(i).text] || (beanGetter.MatchString(x.at(i).text) && x.is(i+2, ")"))
}

func (x *expression) isExecution(i int) bool {
	return (x.at(i) == token{word, "execution"} || x.at(i) == token{word, "task"}) && !x.is(i-1, ".") && x.is(i+1, ".")
}

// setsVariable reports whether a call such as execution.setVariable('total', … begins at i.
func (x *expression) setsVariable(i int) bool {
	return x.isExecution(i) && x.at(i+2).text == "setVariable" && x.is(i+3, "(") && x.at(i+4).kind == quoted && x.is(i+5, ",")
}

func (x *expression) asksIdentity(i int) bool {
	name := x.at(i).text
	return name == "authenticatedUserId" || (name == "execution" && x.is(i+1, ".") && identities[x.at(i+2).text])
}
