package bpmn

import (
	"slices"
	"strings"
	"unicode"
)

// customs are the ways in which a process uses variables. Only the whole of it shows them.
type customs struct {
	// family is that of the engine, or "". A file that was moved to Camunda 8 often keeps some of its old extensions.
	family string
	// isForEngine says that some engine, known or not, may run the process.
	isForEngine bool
	// keepsToAssociations says that a task sees only the data that is drawn to it.
	keepsToAssociations bool
	// namesDataByID is SpiffWorkflow's way.
	namesDataByID bool
	// variables are the names that are shown to be variables, and so are no beans.
	variables wordSet
	// wordsInCode are those in conditions, scripts and the like, and in any placeholder.
	wordsInCode wordSet
}

func (b *builder) surveyCustoms() {
	b.variables, b.wordsInCode = wordSet{}, wordSet{}
	b.family = b.engine
	isRunnable := b.root.isTrue("isExecutable")
	hasExtensions := false
	for _, a := range b.root.parent.attrs { // a modeller declares its engine's namespace before anything uses it
		b.namesDataByID = b.namesDataByID || (a.Name.Space == "xmlns" && strings.Contains(a.Value, "spiffworkflow"))
		hasExtensions = hasExtensions || (a.Name.Space == "xmlns" && isRunnable && engineOf(a.Value) != "")
	}
	b.root.walk(func(e *element) bool {
		if e.isNote() {
			return false
		}
		b.namesDataByID = b.namesDataByID || strings.Contains(e.space, "spiffworkflow")
		hasExtensions = hasExtensions || e.isExtended()
		if engineOf(e.space) == zeebe {
			b.family = zeebe
		}
		b.noteVariables(e)
		b.noteWords(e)
		return true
	})
	b.namesDataByID = b.namesDataByID && b.engine == ""
	hasExtensions = hasExtensions || b.namesDataByID
	b.isForEngine = isRunnable || hasExtensions
	b.keepsToAssociations = b.family == jbpm || !hasExtensions

	for key := range b.overlay.Fields {
		b.variables[key] = true
	}
	for _, entry := range b.overlay.Activities {
		for _, name := range slices.Concat(entry.Reads, entry.Writes) {
			b.variables[name] = true
		}
	}
}

// isExtended reports whether e is more than standard BPMN with a modeller's notes.
func (e *element) isExtended() bool {
	for _, a := range e.attrs {
		if !e.owns(a.Name) && !isNote(a.Name.Space, a.Name.Local) {
			return true
		}
	}
	return !e.standard
}

// declaringAttributes are, by element, those whose value is the name of a variable.
var declaringAttributes = map[string][]string{
	"formField": {"id"}, "formProperty": {"id", "variable"}, "in": {"source"}, "out": {"target"},
	"inputParameter": {"name"}, "outputParameter": {"name"}, "inputDataItem": {"name", "id"},
}

func (b *builder) noteVariables(e *element) {
	for _, attr := range declaringAttributes[e.name] {
		b.variables[e.attr(attr)] = true
	}
	for _, attr := range []string{"resultVariable", "resultVariableName", "collection", "elementVariable", "initiator"} {
		b.variables[e.extension(attr)] = true
	}
	if e.isData() && (b.engine == "" || b.engine == jbpm || e.is("dataObject")) {
		b.variables[b.nameOfData(b.dataOf(e))] = true
	}
}

func (b *builder) noteWords(e *element) {
	isCode := e.is("conditionExpression", "condition", "loopCondition", "completionCondition", "loopCardinality",
		"script", "transformation", "formalExpression", "timeDate", "timeDuration", "timeCycle")
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	texts := slices.DeleteFunc(e.code(), func(text string) bool { return !isCode && !opensPlaceholder(text) })
	for _, text := range texts {
		named := slices.Concat(namedBy(getter, text), namedBy(setter, text))
		for _, name := range named {
			b.variables[name] = true
		}
		for _, word := range append(named, strings.FieldsFunc(text, isGap)...) {
			b.wordsInCode[word] = true
		}
	}
}
