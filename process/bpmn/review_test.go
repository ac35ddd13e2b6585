package bpmn

import (
	"fmt"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

// reviewed holds a definition in YAML, as an earlier importer made it, against its file.
func reviewed(t *testing.T, old, source string, overlay Overlay) process.Definition {
	t.Helper()
	def, err := process.Parse([]byte(old))
	if err != nil {
		t.Fatal(err)
	}
	p, err := process.Compile(def)
	if err != nil {
		t.Fatal(err)
	}
	return Review(p, Evidence{Today: imported(t, source, overlay).Process, Overlay: overlay, IsItsFile: true})
}

func TestAnOverlayDoesNotVouchForWhatAnEventMayWrite(t *testing.T) {
	const old = `{key: p, imported: true, fields: [{key: x, type: json}], activities: [{key: a, reads: [x]}], flows: [{from: start, to: a}]}`
	overlay := Overlay{Activities: map[string]ActivityOverlay{"a": {Reads: []string{"x"}}}}
	for before, want := range map[string]string{
		`<task id="m"/>`: "[]",
		`<intermediateCatchEvent id="m"><messageEventDefinition/></intermediateCatchEvent>`: "[a]",
	} {
		if got := fmt.Sprint(reviewed(t, old, model(before+`<task id="a"/>`, "m a"), overlay).DoubtedReads); got != want {
			t.Errorf("after %s: got %s, want %s", before, got, want)
		}
	}
}

func TestAnEarlierImportLearnsHowFarItsHandlerReaches(t *testing.T) {
	const job = `<extensionElements><z:taskDefinition type="t"/></extensionElements>`
	const old = `{key: p, imported: true, flows: [{from: start, to: a}, {from: a, to: b}], activities: [
		{key: a, spheres: [sub]}, {key: b, spheres: [sub], effect: compensable}, {key: undo, compensates: b}]}`
	source := model(`<subProcess id="sub"><serviceTask id="a">` + job + `</serviceTask><serviceTask id="b"/></subProcess>` + compensated)
	got := reviewed(t, old, source, Overlay{}).Activities
	if got[0].Effect != process.UnknownEffect || got[0].CompensatedWith != "b" || !got[2].CompensatesAll {
		t.Errorf("got %+v", got)
	}
}
