package bpmn

import (
	"slices"
	"strings"
	"testing"
)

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
