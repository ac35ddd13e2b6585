package bpmn

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// pieces take an id and the id of another node. Changing bytes of XML seldom
// gives a new graph, so FuzzGraph builds its files from these.
var pieces = []string{
	`<task id=%q default=%q/>`,
	`<task id=%q name=%q isForCompensation="true"/>`,
	`<task id=%q name=%q><standardLoopCharacteristics testBefore="true"/></task>`,
	`<task id=%q name=%q><multiInstanceLoopCharacteristics c:collection="xs"/></task>`,
	`<startEvent id=%q name=%q/>`,
	`<endEvent id=%q name=%q/>`,
	`<endEvent id=%q name=%q><errorEventDefinition/></endEvent>`,
	`<exclusiveGateway id=%q default="to-%s"/>`,
	`<inclusiveGateway id=%q default="to-%s"/>`,
	`<parallelGateway id=%q default="to-%s"/>`,
	`<boundaryEvent id=%q attachedToRef=%q><errorEventDefinition/></boundaryEvent>`,
	`<boundaryEvent id=%q attachedToRef=%q cancelActivity="false"/>`,
	`<boundaryEvent id=%q attachedToRef=%q><compensateEventDefinition/></boundaryEvent>`,
	`<association sourceRef=%q targetRef=%q/>`,
	`<sequenceFlow id="to-%[2]s" sourceRef=%[1]q targetRef=%[2]q/>`,
	`<sequenceFlow sourceRef=%q targetRef=%q/>`,
	when("%s", "%s", "${x}"),
	when("%s", "%s", "${f(x)}"),
	`<subProcess id=%q name=%q>`,
	`<subProcess id=%q name=%q triggeredByEvent="true">`,
	`<!-- %s %s --></subProcess>`,
	`<task id=%q name=%q><standardLoopCharacteristics loopMaximum="3"/></task>`,
	`<subProcess id=%q name=%q><standardLoopCharacteristics loopMaximum="2" testBefore="true"/>`,
	`<intermediateCatchEvent id=%q name=%q>` + timer + `</intermediateCatchEvent>`,
	`<eventBasedGateway id=%q name=%q>` + listener + `</eventBasedGateway>`,
	`<inclusiveGateway id=%q name=%q>` + listener + `</inclusiveGateway>`,
	`<boundaryEvent id=%q attachedToRef=%q>` + doubling + timer + `</boundaryEvent>`,
	`<endEvent id=%q name=%q c:class="Send"/>`,
	`<sequenceFlow sourceRef=%q targetRef=%q>` + doubling + `</sequenceFlow>`,
	`<!-- %s %s -->` + listener + doubling,
}

func FuzzGraph(f *testing.F) {
	f.Add([]byte{4, 0, 0, 1, 8, 2, 0, 3, 14, 0x10, 14, 0x21, 17, 0x32, 16, 0x12, 18, 4, 0, 5, 20, 0, 10, 0x46, 11, 0x17})
	f.Fuzz(func(t *testing.T, plan []byte) {
		var contents strings.Builder
		depth := 0
		for step := range slices.Chunk(plan[:min(len(plan)/2, 40)*2], 2) {
			piece := pieces[int(step[0])%len(pieces)]
			if deeper := depth + strings.Count(piece, "<subProcess") - strings.Count(piece, "</subProcess"); deeper >= 0 {
				depth = deeper
				fmt.Fprintf(&contents, piece, fmt.Sprint("n", step[1]&7), fmt.Sprint("n", step[1]>>4&7))
			}
		}
		if file, err := Read([]byte(model(contents.String() + strings.Repeat("</subProcess>", depth)))); err == nil {
			mustImport(t, file, "p")
		}
	})
}
