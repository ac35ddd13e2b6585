package bpmn

import (
	"slices"
	"strings"
	"testing"
)

func extended(kind, extensions string) string {
	return `<` + kind + ` id="a"><extensionElements>` + extensions + `</extensionElements></` + kind + `>`
}

var accesses = map[string]string{
	`<task id="a"><ioSpecification><inputSet/></ioSpecification></task>`: ``,
	`<dataObject id="d" name="order"/><dataObjectReference id="r" dataObjectRef="d"/>
		<task id="a"><dataInputAssociation><sourceRef>r</sourceRef></dataInputAssociation></task>`: `,"reads":["order"]`,
	`<userTask id="a" c:assignee="${owner}"/>`:                                                  `,"reads":["owner"],"reads_more":true`,
	`<businessRuleTask id="a" c:resultVariable="risk"/>`:                                        `,"writes":["risk"]`,
	`<serviceTask id="a" c:expression="#{mailer.send(order.id, 'x')}"/>`:                        `,"reads":["order"],"reads_more":true`,
	`<scriptTask id="a"><script>execution.setVariable("y", 1)</script></scriptTask>`:            `,"writes":["y"],"writes_more":true`,
	extended("callActivity", `<c:in source="x" target="p"/><c:out source="q" target="y"/>`):     `,"reads":["x"],"writes":["y"]`,
	extended("callActivity", `<c:in source="x" target="p"/><c:in variables="all"/>`):            `,"reads":["x"],"reads_more":true`,
	extended("userTask", `<c:formProperty id="x" writable="false"/><c:formProperty id="y"/>`):   `,"reads":["x","y"],"writes":["y"]`,
	extended("scriptTask", `<z:script expression="=for i in xs return i" resultVariable="y"/>`): `,"reads":["xs"],"writes":["y"]`,
	extended("serviceTask", `<z:ioMapping><z:input source="={to: upper case(First Name)}" target="t"/>
		<z:output source="=r" target="y"/></z:ioMapping>`): `,"reads":["First Name"],"writes":["y"],"reads_more":true`,
}

func TestReadsAndWrites(t *testing.T) {
	for contents, want := range accesses {
		i := imported(t, model(contents), Overlay{})
		if got := asJSON(t, i.Definition().Activities[0]); got != `{"key":"a"`+want+`}` {
			t.Errorf("%s: got %s", contents, got)
		}
		if strings.Contains(want, "reads_more") && i.Activity("a").Reads != nil {
			t.Errorf("%s: a lower bound is taken as a promise", contents)
		}
	}
}

func TestUntranslatedConditionKeepsItsVariables(t *testing.T) {
	source := model(tasks+`<exclusiveGateway id="x" default="x-b"/>`+when("x", "a", `= some r in risks satisfies r > limit`), "s x b")
	flows := imported(t, source, Overlay{}).Definition().Flows
	if !strings.Contains(asJSON(t, flows), `"reads":["risks","limit"]`) {
		t.Errorf("got %+v", flows)
	}
}

func TestOverlay(t *testing.T) {
	overlay, err := ParseOverlay([]byte("\uFEFFActivities:\r\n  a: {reads: [], writes: [x], effect: Irreversible}\r\n  gone: {reads: []}\r\nfields: {x: {type: boolean}}"))
	if err != nil {
		t.Fatal(err)
	}
	i := imported(t, model(tasks+when("a", "b", "${x}"), "s a", "b e"), overlay)
	expect(t, i, "a:split>b ${x}", "stale_overlay")
	if a := i.Activity("a"); a.Reads == nil || !slices.Equal(a.Writes, []string{"x"}) || !a.HasEffect() {
		t.Errorf("got %+v", a)
	}
	if _, err := ParseOverlay([]byte("fields:\n  x: {type: money}")); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
		t.Errorf("an unknown type gives %v", err)
	}
}

func TestAnOverlayListsFields(t *testing.T) {
	source := model(tasks+when("a", "b", "${x}"), "s a", "b e")
	file, err := Read([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	shares, err := file.Share(Overlay{Listed: []string{"gone", "x"}, Transient: []string{"busy"}})
	if err != nil {
		t.Fatal(err)
	}
	i := imported(t, source, shares[file.Keys()[0]])
	expect(t, i, "stale_overlay")
	if !i.Definition().IsTransient("bank.busy") {
		t.Error("the overlay's transient codes are lost")
	}
	if got := i.Definition().Listed; !slices.Equal(got, []string{"x"}) {
		t.Errorf("the listed fields are %q", got)
	}
}
