package bpmn

import (
	"regexp"
	"strings"
)

var (
	plainPath = regexp.MustCompile(`^=?[\pL\pN_. ]*$`)
	formKey   = regexp.MustCompile(`"key"\s*:\s*"([^".]+)`)
)

// readZeebe reads an extension of Camunda 8. A job sees every variable whatever
// is mapped in, but only what is mapped out leaves it.
func (b *builder) readZeebe(node, e *element, a *access) {
	mapsOut := node.first("extensionElements", "ioMapping", "output") != nil
	switch e.name {
	case "output":
		root, _, nested := strings.Cut(e.attr("target"), ".")
		a.writes.add(root)
		if nested {
			a.reads.add(root)
		}
		a.writes.bounded = true
		a.reads.leaked = a.reads.leaked || !plainPath.MatchString(e.attr("source"))
		a.readPassedOn(node, e.attr("source"))
		return
	case "script", "calledDecision":
		a.writes.bounded = true
		if !mapsOut {
			a.writes.add(e.attr("resultVariable"))
		}
		a.reads.bounded = a.reads.bounded || e.name == "script"
	case "calledElement":
		a.reads.bounded = e.isFalse("propagateAllParentVariables")
		a.writes.leaked = a.writes.leaked || e.isTrue("propagateAllChildVariables")
	case "taskDefinition": // a connector asks only for its own inputs
		a.reads.bounded = strings.HasPrefix(e.attr("type"), "io.camunda:")
	case "loopCharacteristics":
		a.writes.add(e.attr("outputCollection"))
	case "header":
		if key := e.attr("key"); key == "resultVariable" || key == "resultExpression" || key == "errorExpression" {
			a.writes.add(resultNames(key, e.attr("value"))...)
			return
		}
	case "formDefinition":
		b.readEmbeddedForm(e.attr("formKey"), a)
	}
	for _, attr := range e.attrs {
		a.readFEEL(attr.Value)
	}
}

// readPassedOn counts an output's source as read if it is not the result of the node's script.
// After a job or a call, the file does not show which it is.
func (a *access) readPassedOn(node *element, source string) {
	script := node.first("extensionElements", "script")
	for _, name := range newExpression(source, "").names() {
		switch {
		case script != nil && name != script.attr("resultVariable"):
			a.reads.add(name)
		case script == nil && node.first("extensionElements", "taskDefinition") != nil:
			a.reads.leaked = true
		}
	}
}

func (a *access) readFEEL(text string) {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "=") {
		x := newExpression(text, "")
		a.reads.add(x.names()...)
		a.reads.leaked = a.reads.leaked || x.cut
	}
}

// resultNames returns the variables that a connector's header creates.
func resultNames(header, value string) (names []string) {
	if header == "resultVariable" {
		return []string{value}
	}
	x, depth := newExpression(value, "feel"), 0
	for i, t := range x.tokens {
		switch {
		case x.is(i, "{", "(", "["):
			depth++
		case x.is(i, "}", ")", "]"):
			depth--
		case header == "resultExpression" && depth == 1 && x.is(i+1, ":"):
			names = append(names, t.text)
		}
	}
	return names
}

func (b *builder) readEmbeddedForm(key string, a *access) {
	if b.forms == nil {
		b.forms = map[string][]string{}
		for _, form := range b.root.first("extensionElements").all("userTaskForm") {
			var names []string
			for _, match := range formKey.FindAllStringSubmatch(form.text(), -1) {
				names = append(names, match[1])
			}
			b.forms[form.id()] = distinct(names)
		}
	}
	names := b.forms[key[strings.LastIndex(key, ":")+1:]]
	a.reads.add(names...)
	a.writes.add(names...)
}
