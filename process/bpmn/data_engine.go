package bpmn

import (
	"cmp"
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
		if isHook(e) {
			a.leak()
		}
		if b.engine == zeebe && e.is("completionCondition", "condition") {
			a.readFEEL(e.text())
		}
		if engineOf(e.space) == zeebe {
			b.readZeebe(node, e, a)
			return true
		}
		if engineOf(e.space) == juelEngine {
			b.readJUELEngine(node, e, a)
		}
		if e.name != "out" { // its source is in the called process
			a.readCode(e, e == node)
		}
		return true
	})
	if result := cmp.Or(node.extension("resultVariable"), node.extension("resultVariableName")); result != "" {
		a.writes.add(result)
		a.writes.bounded = a.writes.bounded || node.is("businessRuleTask")
	}
	a.writes.add(node.extension("initiator"))
	a.writes.add(node.extension("idVariableName"))
	if slices.ContainsFunc(outside, func(name string) bool { return node.extension(name) != "" }) ||
		node.extension("inheritVariables") == "true" {
		a.leak()
	}
	message := b.find(cmp.Or(node.attr("messageRef"), b.trigger(node, "message").attr("messageRef")))
	a.readFEEL(message.first("extensionElements", "subscription").attr("correlationKey"))
}

// outside are the attributes that name code or a form that the file does not hold.
var outside = []string{
	"formKey", "formRef", "formHandlerClass", "class", "delegateExpression", "topic", "variableMappingClass",
	"variableMappingDelegateExpression",
}

// isHook reports whether e is a listener or a script, other than Zeebe's FEEL.
func isHook(e *element) bool {
	name := strings.ToLower(e.name)
	return strings.HasSuffix(name, "listener") || (strings.HasSuffix(name, "script") && engineOf(e.space) != zeebe)
}

// leak notes code or a form that the file does not hold, which can use any variable.
func (a *access) leak() {
	a.reads.leaked = true
	a.writes.leaked = true
}

// readCode finds the variables in placeholders and scripts. Only a flow node's own name can hold one.
func (a *access) readCode(e *element, isNode bool) {
	texts := []string{e.text()}
	for _, attr := range e.attrs {
		if attr.Name.Local != "delegateExpression" && (isNode || attr.Name.Local != "name") {
			texts = append(texts, attr.Value)
		}
	}
	for _, text := range texts {
		for _, match := range placeholder.FindAllString(text, -1) {
			x := newExpression(match, "")
			a.reads.add(x.names()...)
			if x.isOpaque() {
				a.leak()
			}
		}
		reads := slices.Concat(getter.FindAllStringSubmatch(text, -1), prober.FindAllStringSubmatch(text, -1))
		for _, match := range reads {
			a.reads.add(match[1])
		}
		for _, match := range setter.FindAllStringSubmatch(text, -1) {
			a.writes.add(match[1])
		}
	}
}

// readJUELEngine reads an extension of Camunda 7, Operaton, Activiti or Flowable.
func (b *builder) readJUELEngine(node, e *element, a *access) {
	calls := node.is("callActivity")
	switch e.name {
	case "in":
		if source := e.attr("source"); !placeholder.MatchString(source) {
			a.reads.add(source)
		}
		a.reads.bounded = calls
		a.reads.leaked = a.reads.leaked || e.attr("variables") == "all"
	case "out":
		a.writes.add(e.attr("target"))
		a.writes.bounded = calls
		a.writes.leaked = a.writes.leaked || e.attr("variables") == "all" || e.attr("targetExpression") != ""
	case "externalWorkerInParameter":
		a.reads.add(e.attr("source"))
	case "eventOutParameter", "externalWorkerOutParameter", "variableAggregation":
		a.writes.add(e.attr("target"))
		a.writes.leaked = true
	case "outputParameter":
		a.writes.add(e.attr("name"))
	case "formField", "formProperty":
		b.readFormField(e, a)
		if !node.is("userTask", "startEvent") {
			a.leak()
		}
	}
}

// readFormField counts a field as read too, because a form shows the value that it has.
func (b *builder) readFormField(e *element, a *access) {
	key := toKey(cmp.Or(e.attr("variable"), e.id()))
	if e.attr("expression") != "" || key == "" { // it is bound to a part of some other variable
		a.writes.leaked = true
		return
	}
	t := typeNamed(e.attr("type"))
	var options []string
	for _, value := range e.all("value") {
		t = versioning.Choice
		options = append(options, value.id())
	}
	f := b.fields.declare(key, t)
	f.Label = cmp.Or(f.Label, oneLine(e.attr("label")), e.label())
	f.Options = append(f.Options, options...)
	saysReadOnly := func(c *element) bool { return c.attr("name") == "readonly" }
	readOnly := e.isFalse("writable") || slices.ContainsFunc(e.first("validation").all("constraint"), saysReadOnly)
	if !readOnly {
		a.writes.add(key)
	}
	if !e.isFalse("readable") {
		a.reads.add(key)
	}
	a.reads.bounded = true
	a.writes.bounded = true
}
