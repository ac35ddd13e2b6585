package bpmn

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

const (
	inFEEL  = "https://www.omg.org/spec/DMN/20191111/FEEL/"
	inXPath = "http://www.w3.org/1999/XPath"
)

// written is a condition as a file has it.
type written struct{ engine, fileLanguage, language, text string }

var conditions = map[written]process.Dialect{
	{"", "", "", `${x}`}:                                         process.JUEL,
	{"c", inXPath, "", `#{not empty x}`}:                         process.JUEL,
	{"c", "", "juel", `${x.total > 1}`}:                          process.JUEL,
	{"c", "", "", `${!execution.getVariable('x')}`}:              process.JUEL,
	{"c", "", "feel", `x > 1`}:                                   process.FEEL,
	{"c", "", "", `= x > 1`}:                                     process.FEEL,
	{"z", inXPath, "", `= not(x)`}:                               process.FEEL,
	{"", "", "", `=x = "a"`}:                                     process.FEEL,
	{"", inFEEL, "", `x > 1`}:                                    process.FEEL,
	{"d", "", "http://www.omg.org/spec/FEEL/20140401", `not(x)`}: process.FEEL,

	{"", "", "", `x == True`}:                          "",
	{"", "", "", `x > 1`}:                              "",
	{"", inFEEL, "", `Yes`}:                            "",
	{"", inFEEL, "python", `x > 1`}:                    "",
	{"", inXPath, "", `bpmn:getDataObject('x') = 'a'`}: "",
	{"", "http://groovy.codehaus.org/", "", `${x}`}:    "",
	{"", "", "", `${environment.variables.x}`}:         "",
	{"c", "", "", `${data.x == 'no'}`}:                 "",
	{"c", "", "", `$(item.data.x == 'no')`}:            "",
	{"c", "", "JavaScript", `data.x == 'no'`}:          "",
	{"c", "", "groovy", `${x}`}:                        "",
	{"c", "", "", `${vars:getOrDefault(x, 1) > 1}`}:    "",
	{"c", "", "", `${loopCounter < 3}`}:                "",
	{"c", "", "", `${rules.allow(x)}`}:                 "",
	{"d", "", "", `= x > 1`}:                           "",
	{"c", "", "", `true`}:                              "",
	{"c", inFEEL, "", `x > 1`}:                         "",
	{"z", "", "", `x > 1`}:                             "",
	{"z", "", "", `${x}`}:                              "",
	{"z", "", "", `= Due Date > 1`}:                    "",
	{"d", "", "", `#{x}`}:                              "",
	{"d", "", "http://www.java.com/java", `return x;`}: "",
	{"d", "", "http://www.mvel.org/2.0", `x > 1`}:      "",
}

func (w written) model() string {
	marker := ""
	if w.engine != "" {
		marker = w.engine + `:any="1"`
	}
	flow := strings.Replace(when("g", "a", w.text), "<conditionExpression", fmt.Sprintf("<conditionExpression language=%q", w.language), 1)
	source := model(strings.Replace(tasks, `id="b"`, `id="b" `+marker, 1)+`<exclusiveGateway id="g" default="g-b"/>`+flow, "s g b")
	return strings.Replace(source, " ", fmt.Sprintf(` xmlns:d="http://www.jboss.org/drools" expressionLanguage=%q `, w.fileLanguage), 1)
}

func TestAConditionIsAGuardOnlyInAKnownDialect(t *testing.T) {
	for w, dialect := range conditions {
		want := process.Flow{Condition: w.text}
		if dialect != "" {
			want = process.Flow{When: w.text, Dialect: dialect}
		}
		flows := imported(t, w.model(), Overlay{}).Definition().Flows
		got := flows[slices.IndexFunc(flows, func(f process.Flow) bool { return f.From == "g" && f.To == "a" })]
		if got.When != want.When || got.Dialect != want.Dialect || got.Condition != want.Condition {
			t.Errorf("%+v: got %+v", w, got)
		}
	}
}

func TestAFieldsHelpSaysWhatItIsTestedFor(t *testing.T) {
	source := model(tasks+`<exclusiveGateway id="g"/>`+when("g", "a", `${x == 'yes' and !y}`)+when("g", "b", `${'no' eq x}`), "s g")
	fields := imported(t, source, Overlay{}).Definition().Fields
	if len(fields) != 2 || fields[0].Help != "The process tests it for yes, no." || fields[1].Help != "The process tests it for true, false." {
		t.Errorf("got %+v", fields)
	}
}

func TestAMaximumThatCannotBeEnforcedLeavesTheRoundsToAPerson(t *testing.T) {
	looped := func(maximum string) string {
		return `<task id="a"><standardLoopCharacteristics loopMaximum="` + maximum + `">
			<loopCondition>${x}</loopCondition></standardLoopCharacteristics></task><task id="b"/><endEvent id="e"/>
			<startEvent id="s"/><boundaryEvent id="late" attachedToRef="a"/>`
	}
	for _, source := range []string{
		model(looped("0"), "s a b e", "late e"),
		model(looped("${n}"), "s a b e", "late e"),
		model(looped("3"), "s a e", "late b a"),
		model(looped("3"), "s a b a", "late e"),
	} {
		i := imported(t, source, Overlay{})
		expect(t, i, "a:loop>a ${x}", "!a:limit>a:looped")
		if !i.Node("a:loop").WaitsForChoice() {
			t.Errorf("nobody is asked in %s", source)
		}
	}
	expect(t, imported(t, model(looped("3"), "s a b e", "late e"), Overlay{}), "a:limit>a:looped", "!person_decides")
}

func TestAGuardReadsNothingThatAnEventSets(t *testing.T) {
	sets := func(field string) string {
		return `<intermediateThrowEvent id="m"><extensionElements><z:ioMapping><z:output source="=1" target="` + field +
			`"/></z:ioMapping></extensionElements></intermediateThrowEvent>`
	}
	for event, want := range map[string]string{
		sets("x"): "", sets("y"): "= x > 1",
		`<intermediateCatchEvent id="m"><messageEventDefinition/></intermediateCatchEvent>`: "",
	} {
		source := model(tasks+event+`<exclusiveGateway id="g" default="g-b"/>`+when("g", "a", "= x > 1"), "s m g b")
		flows := imported(t, source, Overlay{}).Definition().Flows
		if got := flows[slices.IndexFunc(flows, func(f process.Flow) bool { return f.From == "g" && f.To == "a" })]; got.When != want {
			t.Errorf("after %s: got %+v", event, got)
		}
	}
}
