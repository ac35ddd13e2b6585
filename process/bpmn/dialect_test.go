package bpmn

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSetsAreCompleteOnlyIfNothingGetsPast(t *testing.T) {
	const (
		passes = `<extensionElements><c:in source="x"/><c:out target="y"/></extensionElements>`
		feel   = `<z:script expression="=x" resultVariable="y"/>`
		data   = `<dataObject id="x"/><dataObject id="y"/>`
		reads  = `<dataInputAssociation><sourceRef>x</sourceRef></dataInputAssociation>`
		open   = `"reads":["x"],"writes":["y"],"reads_more":true,"writes_more":true`
	)
	for _, test := range [][2]string{
		{`<callActivity id="a" c:variableMappingClass="M">` + passes + `</callActivity>`, open},
		{`<serviceTask id="a">` + passes + `</serviceTask>`, open},
		{extended("callActivity", `<c:in source="x"/><c:in sourceExpression="${order.total()}"/><c:out target="y"/>`), open},
		{extended("serviceTask", `<c:externalWorkerInParameter source="x"/><c:externalWorkerOutParameter target="y"/>`), open},
		{extended("scriptTask", feel+`<z:executionListeners><z:executionListener type="t"/></z:executionListeners>`), open},
		{`<subProcess><extensionElements><c:executionListener/></extensionElements><callActivity id="a">` + passes + `</callActivity></subProcess>`, open},
		{`<businessRuleTask id="a" c:class="R" c:resultVariable="y"/>`, `"writes":["y"],"writes_more":true`},
		{extended("scriptTask", feel+`<z:ioMapping><z:output source="=w" target="v"/></z:ioMapping>`), `"reads":["x","w"],"writes":["v"]`},
		{extended("scriptTask", `<z:script expression="=org.rate * new" resultVariable="y"/>`), `"reads":["org","new"],"writes":["y"]`},
		{`<userTask id="a" name="${x}"><extensionElements><c:formField id="y"/></extensionElements></userTask>`, `"name":"${x}","reads":["x","y"],"writes":["y"]`},
		{data + `<task id="a">` + reads + `</task><association sourceRef="y" targetRef="a"/>`, `"reads":["x"],"reads_more":true`},
		{data + `<task id="a"><extensionElements><preScript>y</preScript></extensionElements>` + reads + `</task>`, `"reads":["x"],"reads_more":true`},
		{`<dataObject id="d"/><dataObjectReference name="Draft" dataObjectRef="d"/><dataObjectReference id="x" name="Copy" dataObjectRef="d"/>
			<task id="a">` + reads + `</task>`, `"reads":["Draft"]`},
	} {
		if got := asJSON(t, imported(t, model(test[0]), Overlay{}).Definition().Activities[0]); got != `{"key":"a",`+test[1]+`}` {
			t.Errorf("%s: got %s", test[0], got)
		}
	}
}

func TestConditionInAnotherFileIsKept(t *testing.T) {
	flow := `<sequenceFlow sourceRef="a" targetRef="b"><conditionExpression language="groovy" c:resource="late.groovy"/></sequenceFlow>`
	expect(t, imported(t, model(tasks+flow, "s a", "b e"), Overlay{}), "a:split>b the script late.groovy", "person_decides")
}

func TestConditionReadsTheFieldThatItCalls(t *testing.T) {
	source := model(tasks+`<dataObject id="order"/><task id="c"><dataOutputAssociation><targetRef>order</targetRef></dataOutputAssociation></task>
		<exclusiveGateway id="x"/>`+when("x", "a", "${order.total() > limits.find(tier)}"), "s c x b")
	if flows := asJSON(t, imported(t, source, Overlay{}).Definition().Flows); !strings.Contains(flows, `"reads":["tier","order"]`) {
		t.Errorf("got %s", flows)
	}
}

func TestPriorityOrdersConditions(t *testing.T) {
	ranked := func(flow, priority string) string {
		return strings.Replace(flow, " ", ` xmlns:d="http://www.jboss.org/drools" d:priority="`+priority+`" `, 1)
	}
	source := model(tasks+`<exclusiveGateway id="x"/>`+ranked(when("x", "a", "return true;"), "2")+ranked(when("x", "b", "return n > 1;"), "1"), "s x")
	facts := outline(imported(t, source, Overlay{}))
	if first := slices.Index(facts, "x>b return n > 1;"); first < 0 || first > slices.Index(facts, "x>a return true;") {
		t.Errorf("got %q", facts)
	}
}

func TestInheritedReadsAreLimited(t *testing.T) {
	var names strings.Builder
	for i := range 500 {
		fmt.Fprintf(&names, "${v%d}", i)
	}
	file, err := Read([]byte(model(`<subProcess name="` + names.String() + `">` + strings.Repeat("<task/>", 500) + `</subProcess>`)))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.Import("p", Overlay{}); err == nil || !strings.Contains(err.Error(), "line 2: the process is over the limit of 200,000") {
		t.Errorf("got %v", err)
	}
}

func TestTrueAndFalseAreAnswersInADescriptiveModel(t *testing.T) {
	source := model(tasks+`<exclusiveGateway id="x"/>`+when("x", "a", "true")+when("x", "b", "false"), "s x")
	expect(t, imported(t, source, Overlay{}), "person_decides", "runs")
}
