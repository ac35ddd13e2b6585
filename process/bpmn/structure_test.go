package bpmn

import (
	"strings"
	"testing"
)

const (
	tasks      = `<startEvent id="s"/><task id="a"/><task id="b"/><endEvent id="e"/>`
	forEngine  = `<extensionElements><c:properties/></extensionElements>`
	terminates = `<endEvent id="t"><terminateEventDefinition/></endEvent>`
)

var structures = []struct {
	name, source string
	want         []string
}{
	{"sequence", model(tasks, "s a b e"), []string{"start>a", "a>b", "b>end", "runs"}},
	{"no events", model(`<task id="a"/><task id="b"/>`), []string{"start:first>a", "start:first>b", "runs"}},
	{"two starts", model(tasks+`<startEvent id="s2"/>`, "s a e", "s2 b e"), []string{"start:first>s", "start:first>s2", "runs"}},
	{"unreachable", model(tasks, "s a e"), []string{"unreachable", "runs"}},
	{"deadlock", model(tasks+`<exclusiveGateway id="x"/><parallelGateway id="j"/>`, "s x a j e", "x b j"), []string{"deadlock", "!runs"}},
	{"loose flow", model(tasks, "s a b e", "a nowhere"), []string{"loose_flow", "runs"}},
	{"prefixed", model(tasks, "s tns:a", "a b e"), []string{"start>a", "!loose_flow"}},
	{"odd ids", model(`<task id="end"/><task id="a b"/><task id="a b"/>`), []string{"end_2>end", "a b>end", "a b_2>end", "renamed"}},
	{"lone terminate", model(`<task id="a"/>`+terminates, "a t"), []string{"a>end", "runs"}},
	{"terminate in an arm", model(tasks+terminates, "s a t", "s b e"), []string{"engine_only", "!runs"}},
	{"terminate after a join", model(tasks+terminates+`<parallelGateway id="j"/>`, "s a j t", "s b j"), []string{"runs"}},
	{"link", model(tasks+`<intermediateThrowEvent id="l"><linkEventDefinition name="L"/></intermediateThrowEvent>
		<intermediateCatchEvent id="m"><linkEventDefinition name="L"/></intermediateCatchEvent>`, "s a l", "m b e"), []string{"l>m", "!unreachable"}},
	{"wait", model(tasks+`<intermediateCatchEvent id="w"><timerEventDefinition/></intermediateCatchEvent>`, "s a w b e"), []string{"simplified", "runs"}},
	{"engine's wait", model(forEngine+tasks+`<intermediateCatchEvent id="w"><timerEventDefinition/></intermediateCatchEvent>`, "s a w b e"), []string{"!runs"}},
	{"subprocess", model(`<subProcess id="sub">`+tasks+`</subProcess><task id="c"/>`, "s a e", "s b e", "sub c"),
		[]string{"sub>s", "e>sub:end", "sub:end>c", "!fires_twice", "runs"}},
	{"thrown error", model(`<subProcess id="sub"><task id="a"/><endEvent id="bad"><errorEventDefinition/></endEvent></subProcess>
		<boundaryEvent id="x" attachedToRef="sub"><errorEventDefinition/></boundaryEvent><task id="h"/>`, "a bad", "x h"), []string{"bad>x", "x>h"}},
	{"boundary", model(tasks+`<boundaryEvent id="x" attachedToRef="a"/>`, "s a e", "x b e"), []string{"a>a:outcome", "a:outcome>x", "runs"}},
	{"listener", model(forEngine+tasks+`<boundaryEvent id="x" attachedToRef="a" cancelActivity="false"/>`, "s a e", "x b"),
		[]string{"a:fork>a", "a:fork>x:wait", "x:again>x:wait", "!fires_twice", "!runs"}},
	{"loop", model(`<task id="a"><standardLoopCharacteristics><loopCondition>${n lt 3}</loopCondition></standardLoopCharacteristics></task>`),
		[]string{"a:loop>a ${n lt 3}", "a:loop>end", "runs"}},
	{"instances", model(`<task id="a"><multiInstanceLoopCharacteristics c:collection="lines"/></task>`), []string{"a:each>a size(lines) > 0", "!runs"}},
	{"event subprocess", model(`<task id="c"/><subProcess id="on" triggeredByEvent="true">`+tasks+`</subProcess>`, "s a b e"),
		[]string{"start>c", "!unreachable", "simplified"}},
	{"compensation", model(tasks+`<boundaryEvent id="x" attachedToRef="a"><compensateEventDefinition/></boundaryEvent>
		<association sourceRef="x" targetRef="b"/>`, "s a e"), []string{"!unreachable", "runs"}},
	{"only a loop", model(`<boundaryEvent id="x" attachedToRef="a"><compensateEventDefinition/></boundaryEvent><task id="a"/>`, "a a"),
		[]string{"start>a", "no_way_out", "!runs"}},
	{"mixed conditions", model(tasks+`<exclusiveGateway id="x"/>`+when("x", "a", "${n > 1}")+when("x", "b", "${rules.allow(n)}"), "s x"),
		[]string{"x>a ${n > 1}", "x>b ${rules.allow(n)}", "person_decides", "runs"}},
	{"bare default", model(`<task id="a" default="a-c"/><task id="b"/><task id="c"/>`, "a b", "a c"), []string{"a:split>b", "a:split>c", "runs"}},
	{"words", model(tasks+`<exclusiveGateway id="x"/>`+when("x", "a", "Yes")+when("x", "b", "No"), "s x"), []string{"x>a Yes", "runs"}},
	{"inclusive", model(tasks+`<inclusiveGateway id="o"/><inclusiveGateway id="j"/>`, "s o a j e", "o b j"),
		[]string{"o>o:take", "o:take>a", "o:take>j", "runs"}},
}

func TestStructure(t *testing.T) {
	for _, test := range structures {
		t.Run(test.name, func(t *testing.T) { expect(t, imported(t, test.source, Overlay{}), test.want...) })
	}
}

func TestLanesHandlersAndCoordinates(t *testing.T) {
	source := model(`<laneSet><lane name="Front&#10;desk"><flowNodeRef>a</flowNodeRef></lane></laneSet>`+tasks+
		`<boundaryEvent id="x" attachedToRef="a"><compensateEventDefinition/></boundaryEvent><association sourceRef="x" targetRef="b"/>`, "s a e")
	source = strings.Replace(source, "</definitions>", `<BPMNDiagram><BPMNShape bpmnElement="a"><Bounds x="1.6" y="2" width="3" height="4"/></BPMNShape>
		<BPMNEdge bpmnElement="a-e"><waypoint x="5" y="4"/><waypoint x="9" y="4"/></BPMNEdge></BPMNDiagram></definitions>`, 1)
	def := imported(t, source, Overlay{}).Definition()
	want := `[[{"key":"a","group":"Front desk","effect":"compensable"},{"key":"b","compensates":"a"}],` +
		`{"nodes":{"a":{"x":2,"y":2,"width":3,"height":4}},"flows":[{"flow":1,"waypoints":[{"x":5,"y":4},{"x":9,"y":4}]}]}]`
	if got := asJSON(t, []any{def.Activities, def.Diagram}); got != want {
		t.Errorf("got %s", got)
	}
}
