package bpmn

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

// model wraps the contents of a process. Each chain, such as "a b c", adds the flows along it.
func model(contents string, chains ...string) string {
	var flows strings.Builder
	for _, chain := range chains {
		ids := strings.Fields(chain)
		for i := 1; i < len(ids); i++ {
			fmt.Fprintf(&flows, `<sequenceFlow id="%s-%s" sourceRef=%[1]q targetRef=%[2]q/>`, ids[i-1], ids[i])
		}
	}
	return `<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL" xmlns:c="http://camunda.org/schema/1.0/bpmn"` +
		` xmlns:z="http://camunda.org/schema/zeebe/1.0">` + "\n" + `<process id="p">` + contents + flows.String() + "</process></definitions>"
}

func when(from, to, condition string) string {
	return fmt.Sprintf(`<sequenceFlow sourceRef=%q targetRef=%q><conditionExpression><![CDATA[%s]]></conditionExpression></sequenceFlow>`, from, to, condition)
}

func imported(t *testing.T, source string, overlay Overlay) Imported {
	t.Helper()
	file, err := Read([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	result, err := file.Import(file.Keys()[0], overlay)
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, result.Definition())
	return result
}

// checkRoundTrip expects an imported definition to be accepted again as JSON, unchanged.
func checkRoundTrip(t *testing.T, def process.Definition) {
	t.Helper()
	text := asJSON(t, def)
	again, err := process.Parse([]byte(text))
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	p, err := process.Compile(again)
	if err != nil || len(p.Check().Errors()) > 0 || asJSON(t, p.Definition()) != text {
		t.Fatalf("%s does not survive a round trip: %v", text, err)
	}
}

func asJSON(t *testing.T, v any) string {
	t.Helper()
	text, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// outline lists the flows, then the reasons and the codes of the warnings.
func outline(i Imported) []string {
	var facts []string
	for _, f := range i.Definition().Flows {
		facts = append(facts, strings.TrimSpace(f.From+">"+f.To+" "+f.When+f.Condition))
	}
	for _, w := range i.Warnings {
		facts = append(facts, w.Code)
	}
	if len(i.Definition().EngineOnly) == 0 {
		facts = append(facts, "runs")
	}
	return facts
}

// expect looks for facts in the outline. One that begins with ! must be absent.
func expect(t *testing.T, i Imported, facts ...string) {
	t.Helper()
	for _, fact := range facts {
		if fact, absent := strings.CutPrefix(fact, "!"); slices.Contains(outline(i), fact) == absent {
			t.Errorf("%q should be there: %t, in %q", fact, !absent, outline(i))
		}
	}
}
