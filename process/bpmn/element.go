package bpmn

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strings"
)

// element is an XML element. Most of its methods take nil for one that is absent.
type element struct {
	name, space string
	standard    bool // it is in BPMN's own namespace
	attrs       []xml.Attr
	content     []byte
	children    []*element
	parent      *element
	line        int
}

// attr returns an attribute that has no namespace.
func (e *element) attr(name string) string {
	return e.attrWhere(func(n xml.Name) bool { return n.Local == name && e.owns(n) })
}

// owns reports whether an attribute is in no other namespace than e's.
func (e *element) owns(attr xml.Name) bool {
	return attr.Space == "" || strings.EqualFold(attr.Space, e.space)
}

// elementBytes is what an element counts for in a limit, beside its texts.
const elementBytes = 32

// size measures e without its children.
func (e *element) size() int {
	size := elementBytes + len(e.content)
	for _, a := range e.attrs {
		size += len(a.Name.Local) + len(a.Value)
	}
	return size
}

// extension returns an attribute in an engine's namespace.
func (e *element) extension(name string) string {
	return e.attrWhere(func(n xml.Name) bool { return n.Local == name && engineOf(n.Space) != "" })
}

func (e *element) attrWhere(match func(xml.Name) bool) string {
	if e == nil {
		return ""
	}
	for _, a := range e.attrs {
		if match(a.Name) {
			return strings.TrimSpace(a.Value)
		}
	}
	return ""
}

func (e *element) isTrue(attr string) bool {
	return strings.EqualFold(e.attr(attr), "true") || e.attr(attr) == "1"
}

func (e *element) isFalse(attr string) bool {
	return strings.EqualFold(e.attr(attr), "false") || e.attr(attr) == "0"
}

func (e *element) localName() string {
	if e == nil {
		return ""
	}
	return e.name
}

func (e *element) id() string { return e.attr("id") }

// label is the element's name on one line.
func (e *element) label() string { return oneLine(e.attr("name")) }

// title is what a message calls the element.
func (e *element) title() string { return toKey(cmp.Or(e.label(), e.id(), e.name)) }

func (e *element) text() string {
	if e == nil {
		return ""
	}
	return strings.TrimSpace(string(e.content))
}

func (e *element) is(names ...string) bool {
	return e != nil && e.standard && slices.Contains(names, e.name)
}

// all returns the children with that name, in any namespace.
func (e *element) all(name string) (children []*element) {
	if e == nil {
		return nil
	}
	for _, child := range e.children {
		if child.name == name {
			children = append(children, child)
		}
	}
	return children
}

// first follows a path of names, taking the first child with each.
func (e *element) first(path ...string) *element {
	for _, name := range path {
		if e == nil {
			break
		}
		i := slices.IndexFunc(e.children, func(child *element) bool { return child.name == name })
		if i < 0 {
			return nil
		}
		e = e.children[i]
	}
	return e
}

// walk visits e and, where visit returns true, what is inside.
func (e *element) walk(visit func(*element) bool) {
	if e != nil && visit(e) {
		for _, child := range e.children {
			child.walk(visit)
		}
	}
}

func (e *element) isSubprocess() bool { return e.is("subProcess", "transaction", "adHocSubProcess") }

func (e *element) isActivity() bool {
	return e.isSubprocess() || e.is("task", "userTask", "manualTask", "serviceTask", "sendTask", "receiveTask",
		"scriptTask", "businessRuleTask", "callActivity")
}

func (e *element) hasActivity() bool { return slices.ContainsFunc(e.children, (*element).isActivity) }

func (e *element) isGateway() bool {
	return e.is("exclusiveGateway", "parallelGateway", "inclusiveGateway", "eventBasedGateway", "complexGateway")
}

func (e *element) isFlowNode() bool {
	return e.isActivity() || e.isGateway() || (e.standard && events[e.name] != "")
}

// The families of engine, by how their activities see variables.
const (
	juelEngine = "juel"
	zeebe      = "zeebe"
	jbpm       = "jbpm"
)

// engineOf returns the family of engine that a namespace belongs to, or "".
func engineOf(space string) string {
	has := func(word string) bool { return strings.Contains(space, word) }
	switch {
	case has("modeler"), has("/fox"):
	case has("zeebe"):
		return zeebe
	case has("drools"):
		return jbpm
	case has("camunda"), has("operaton"), has("activiti"), has("flowable"), has("cibseven"):
		return juelEngine
	}
	return ""
}
