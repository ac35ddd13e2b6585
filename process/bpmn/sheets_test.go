package bpmn

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func shapeAt(id string, x, y, width, height int, attrs string) string {
	return fmt.Sprintf(`<BPMNShape bpmnElement=%q %s><Bounds x="%d" y="%d" width="%d" height="%d"/></BPMNShape>`,
		id, attrs, x, y, width, height)
}

func planeOf(id string, parts ...string) string {
	return fmt.Sprintf(`<BPMNDiagram><BPMNPlane bpmnElement=%q>%s</BPMNPlane></BPMNDiagram>`, id, strings.Join(parts, ""))
}

// drawnTrip has the plane of a subprocess first, and no drawing of another's contents.
var drawnTrip = `<definitions>
	<collaboration id="all">
		<participant id="agency" name="Agency" processRef="trip"/><participant id="bank" name="Bank"/>
		<participant id="hidden" processRef="other"/><messageFlow id="m" sourceRef="book" targetRef="bank"/>
	</collaboration>
	<process id="trip">
		<laneSet><lane id="desk" name="Desk"/></laneSet>
		<startEvent id="mail" name="Asked&#10;by mail"><messageEventDefinition/></startEvent><startEvent id="call"/>
		<userTask id="book" name="Book" default="f3"><standardLoopCharacteristics/></userTask>
		<boundaryEvent id="undo" attachedToRef="book"><compensateEventDefinition/></boundaryEvent>
		<task id="cancel" isForCompensation="true"/>
		<association id="a" sourceRef="undo" targetRef="cancel" associationDirection="One"/>
		<subProcess id="pay" name="Pay"><task id="charge"/></subProcess>
		<transaction id="file" name="File"><task id="scan"/></transaction>
		<textAnnotation id="note"><text>By noon</text></textAnnotation>
		<sequenceFlow id="f1" sourceRef="mail" targetRef="book"/><sequenceFlow id="f2" sourceRef="call" targetRef="book"/>
		<sequenceFlow id="f3" sourceRef="book" targetRef="pay"/>
	</process>
	<process id="other"><task id="elsewhere"/></process>` +
	planeOf("pay", shapeAt("charge", 10, 10, 100, 80, "")) +
	planeOf("all",
		shapeAt("agency", 0, 0, 900, 400, ""), shapeAt("desk", 20, 0, 880, 400, ""), shapeAt("bank", 0, 500, 900, 60, ""),
		shapeAt("hidden", 10, 10, 500, 300, ""), shapeAt("elsewhere", 50, 50, 100, 80, ""),
		shapeAt("mail", 60, 50, 36, 36, ""), shapeAt("call", 60, 150, 36, 36, ""), shapeAt("book", 200, 50, 100, 80, ""),
		shapeAt("undo", 230, 112, 36, 36, ""), shapeAt("cancel", 300, 200, 100, 80, ""),
		shapeAt("pay", 400, 50, 100, 80, `isExpanded="false"`), shapeAt("file", 600, 50, 100, 80, ""),
		shapeAt("note", 600, 200, 100, 30, ""), `<BPMNEdge bpmnElement="m"/><BPMNEdge bpmnElement="a"/>`) +
	`</definitions>`

func onlyIf(shown bool, part any) any {
	if !shown {
		return ""
	}
	return part
}

// sheetsOf describes each sheet in lines.
func sheetsOf(t *testing.T, source, key string) (lines []string) {
	t.Helper()
	file, err := Read([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	sheets, err := file.Sheets(key)
	if err != nil {
		t.Fatal(err)
	}
	add := func(parts ...any) {
		lines = append(lines, oneLine(strings.ReplaceAll(fmt.Sprintln(parts...), "[]", "")))
	}
	for _, sheet := range sheets {
		add("#", sheet.Name, onlyIf(sheet.Unplaced, "unplaced"))
		names := map[string]string{}
		for _, s := range sheet.Shapes {
			names[s.ID] = cmp.Or(s.Key, string(s.Kind))
			add(s.Kind, s.Key, s.Name, s.Icon, s.Border, s.Markers, s.Hides, names[s.Host], onlyIf(s.Band > 0, s.Band))
		}
		for _, e := range sheet.Edges {
			add(names[e.From], ">", names[e.To], e.Kind, e.Name)
		}
	}
	return lines
}

func TestSheetsShowWhatTheAuthorDrew(t *testing.T) {
	want := []string{
		"#",
		"pool Agency 20", "lane Desk 30", "pool Bank",
		"start mail Asked by mail message", "start call",
		"activity book Book user [loop]", "event compensate book", "activity cancel [compensate]",
		"activity pay Pay [collapsed] [charge]", "activity file File double [collapsed] [scan]",
		"annotation By noon",
		"book > pool message", "event > cancel directed", "mail > book", "call > book", "book > pay default",
		"# Pay", "activity charge",
		"# File unplaced", "activity scan",
	}
	if got := sheetsOf(t, drawnTrip, "trip"); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	if got := sheetsOf(t, drawnTrip, "other"); !slices.Equal(got, []string{"# other", "pool 30", "activity elsewhere"}) {
		t.Errorf("the process in a hidden pool is drawn as %q", got)
	}
}

func TestAFileWithNoDiagramGivesItsOwnNodes(t *testing.T) {
	source := model(`<userTask id="a"/><boundaryEvent id="late" attachedToRef="a" cancelActivity="false">
		<timerEventDefinition/></boundaryEvent><task id="b"/>`+when("a", "b", "${paid}"), "late b")
	want := []string{
		"# unplaced", "activity a user", "event late timer dashed a", "activity b", "a > b conditional ${paid}", "late > b",
	}
	if got := sheetsOf(t, source, "p"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
