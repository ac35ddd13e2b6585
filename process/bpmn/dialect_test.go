package bpmn

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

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
