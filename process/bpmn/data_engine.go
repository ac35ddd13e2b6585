package bpmn

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/versioning"
)

// readExtensions reads what engines add to a flow node, and the expressions anywhere in it.
func (b *builder) readExtensions(node *element, a *access) {
	node.walk(func(e *element) bool {
		if e != node && (e.isFlowNode() || e.is("sequenceFlow")) {
			return false
		}
		if engineOf(e.space) == zeebe {
			b.readZeebe(node, e, a)
			return true
		}
		if engineOf(e.space) == juelEngine {
			b.readJUELEngine(e, a)
		}
		if e.name != "out" { // its source is in the called process
			a.readCode(e)
		}
		return true
	})
	if result := cmp.Or(node.extension("resultVariable"), node.extension("resultVariableName")); result != "" {
		a.writes.add(result)
		a.writes.bounded = a.writes.bounded || node.is("businessRuleTask")
	}
	a.writes.add(node.extension("initiator"))
	if cmp.Or(node.extension("formKey"), node.extension("formRef")) != "" || node.extension("inheritVariables") == "true" {
		a.leak()
	}
	message := b.find(cmp.Or(node.attr("messageRef"), b.trigger(node, "message").attr("messageRef")))
	a.readFEEL(message.first("extensionElements", "subscription").attr("correlationKey"))
}

// leak notes code or a form that the file does not hold, which can use any variable.
func (a *access) leak() { a.reads.leaked, a.writes.leaked = true, true }

// readCode finds the variables in placeholders and scripts.
func (a *access) readCode(e *element) {
	texts := []string{e.text()}
	for _, attr := range e.attrs {
		if attr.Name.Local != "delegateExpression" && attr.Name.Local != "name" {
			texts = append(texts, attr.Value)
		}
	}
	for _, text := range texts {
		for _, match := range placeholder.FindAllString(text, -1) {
			x := newExpression(match, "")
			a.reads.add(x.names()...)
			a.reads.leaked = a.reads.leaked || slices.Contains(x.tokens, token{word, "execution"})
		}
		for _, match := range getter.FindAllStringSubmatch(text, -1) {
			a.reads.add(match[1])
		}
		for _, match := range setter.FindAllStringSubmatch(text, -1) {
			a.writes.add(match[1])
		}
	}
	if e.name == "script" || strings.HasSuffix(e.name, "Listener") {
		a.leak()
	}
}

// readJUELEngine reads an extension of Camunda 7, Operaton, Activiti or Flowable.
func (b *builder) readJUELEngine(e *element, a *access) {
	switch e.name {
	case "in":
		if source := e.attr("source"); !placeholder.MatchString(source) {
			a.reads.add(source)
		}
		a.reads.bounded, a.reads.leaked = true, a.reads.leaked || e.attr("variables") == "all"
	case "out":
		a.writes.add(e.attr("target"))
		a.writes.bounded, a.writes.leaked = true, a.writes.leaked || e.attr("variables") == "all"
	case "outputParameter":
		a.writes.add(e.attr("name"))
	case "formField", "formProperty":
		b.readFormField(e, a)
	}
}

// readFormField counts a field as read too, because a form shows the value that it has.
func (b *builder) readFormField(e *element, a *access) {
	key := toKey(cmp.Or(e.attr("variable"), e.id()))
	if e.attr("expression") != "" || key == "" { // it is bound to a part of some other variable
		a.writes.leaked = true
		return
	}
	t, options := typeNamed(e.attr("type")), []string(nil)
	for _, value := range e.all("value") {
		t, options = versioning.Choice, append(options, value.id())
	}
	f := b.fields.declare(key, t)
	f.Label, f.Options = cmp.Or(f.Label, oneLine(e.attr("label")), e.label()), distinct(append(f.Options, options...))
	readOnly := e.isFalse("writable") || slices.ContainsFunc(e.first("validation").all("constraint"), func(c *element) bool {
		return c.attr("name") == "readonly"
	})
	if !readOnly {
		a.writes.add(key)
	}
	if !e.isFalse("readable") {
		a.reads.add(key)
	}
	a.reads.bounded, a.writes.bounded = true, true
}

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
		if a.writes.add(root); nested {
			a.reads.add(root)
		}
		a.writes.bounded = true
		a.reads.leaked = a.reads.leaked || !plainPath.MatchString(e.attr("source"))
		return
	case "script", "calledDecision":
		if a.writes.bounded = true; !mapsOut {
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

func (a *access) readFEEL(text string) {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "=") {
		a.reads.add(newExpression(text, "").names()...)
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
	for _, form := range b.root.first("extensionElements").all("userTaskForm") {
		if strings.HasSuffix(key, ":"+form.id()) {
			for _, match := range formKey.FindAllStringSubmatch(form.text(), -1) {
				a.reads.add(match[1])
				a.writes.add(match[1])
			}
		}
	}
}
