package bpmn

import (
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

const (
	linesTable = `fields:
  lines: {type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer},
    {key: qty_left, type: integer}, {key: po, type: text}]}
`
	overLines   = `<multiInstanceLoopCharacteristics c:collection="${lines}" c:elementVariable="line"/>`
	compensated = `<boundaryEvent id="x" attachedToRef="sub"><compensateEventDefinition/></boundaryEvent>
		<task id="undo" isForCompensation="true"/><association sourceRef="x" targetRef="undo"/>`
)

func overlayOf(t *testing.T, text string) Overlay {
	t.Helper()
	o, err := ParseOverlay([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func call(in, marker string) string {
	return `<callActivity id="a" name="Order line"><extensionElements>` + in + `</extensionElements>` + marker + `</callActivity>`
}

func subprocess(marker, contents string) string {
	return `<subProcess id="sub">` + marker + contents + `<sequenceFlow sourceRef="a" targetRef="b"/></subProcess>`
}

func TestInstancesOverATableAreRows(t *testing.T) {
	const wholeRow = `"reads":["lines"],"for_each":"lines"`
	for _, test := range []struct{ name, contents, overlay, want string }{
		{"columns", call(`<c:in sourceExpression="${line.qty * rate}"/>`, overLines), "",
			`"reads":["rate","lines.qty"],"for_each":"lines"`},
		{"a longer name", call(`<c:in sourceExpression="${line.qty_left}"/>`, overLines), "", `"reads":["lines.qty_left"],"for_each":"lines"`},
		{"the element itself", call(`<c:in sourceExpression="${line.qty}"/><c:in source="line"/>`, overLines), "", wholeRow},
		{"a getter", call(`<c:in sourceExpression="${line.qty + line.getPo()}"/>`, overLines), "", wholeRow},
		{"no such column", call(`<c:in sourceExpression="${line.price}"/>`, overLines), "", wholeRow},
		{"all variables", call(`<c:in sourceExpression="${line.qty}"/><c:in variables="all"/>`, overLines), "",
			`"reads":["lines.qty"],"reads_more":true,"for_each":"lines"`},
		{"the overlay's columns", call(`<c:in source="lines"/>`, overLines), "activities: {a: {reads: [lines.qty], writes: [lines.po]}}",
			`"reads":["lines.qty"],"writes":["lines.po"],"for_each":"lines"`},
		{"the overlay's table", call("", `<multiInstanceLoopCharacteristics><loopCardinality>${lines.size()}</loopCardinality>
			</multiInstanceLoopCharacteristics>`), "activities: {a: {for_each: lines, reads: [lines]}}", wholeRow},
		{"zeebe", `<serviceTask id="a" name="Order line"><extensionElements><z:taskDefinition type="io.camunda:http"/>
			<z:ioMapping><z:input source="=line.qty" target="n"/></z:ioMapping></extensionElements>
			<multiInstanceLoopCharacteristics isSequential="true"><extensionElements>
			<z:loopCharacteristics inputCollection="=lines" inputElement="line"/></extensionElements>
			</multiInstanceLoopCharacteristics></serviceTask>`, "",
			`"reads":["lines.qty"],"reads_more":true,"for_each":"lines","sequential":true`},
		{"plain BPMN", `<dataObject id="d" name="lines" isCollection="true"/><task id="a" name="Order line">
			<ioSpecification><dataInput id="in"/></ioSpecification>
			<dataInputAssociation><sourceRef>d</sourceRef><targetRef>in</targetRef></dataInputAssociation>
			<multiInstanceLoopCharacteristics><loopDataInputRef>in</loopDataInputRef><inputDataItem name="line"/>
			</multiInstanceLoopCharacteristics></task>`, "", wholeRow},
	} {
		t.Run(test.name, func(t *testing.T) {
			i := imported(t, model(test.contents), overlayOf(t, linesTable+test.overlay))
			a := i.Definition().Activities[0]
			a.Effect = ""
			if got, want := asJSON(t, a), `{"key":"a","name":"Order line",`+test.want+`}`; got != want {
				t.Errorf("got %s, want %s", got, want)
			}
			expect(t, i, "start>a", "a>end", "runs", "!unknown_field", "!stale_overlay")
			if _, isField := i.Schema().Field("line"); isField {
				t.Error("the element is a field")
			}
		})
	}
}

func TestInstancesThatOnlyAnEngineCanRun(t *testing.T) {
	with := func(child string) string {
		return call("", strings.Replace(overLines, "/>", ">"+child+"</multiInstanceLoopCharacteristics>", 1))
	}
	const two = `<task id="a"/><task id="b"/>`
	for _, test := range []struct{ name, contents, forEach, reason string }{
		{"descriptive", `<task id="a"><multiInstanceLoopCharacteristics/></task>`, "", "over no variable"},
		{"no table", call("", `<multiInstanceLoopCharacteristics c:collection="payees"/>`), "", `over "payees" (make that a table`},
		{"a part", call("", `<multiInstanceLoopCharacteristics c:collection="${order.lines}"/>`), "", "over no variable"},
		{"cardinality", with(`<loopCardinality>2</loopCardinality>`), "", "with a cardinality"},
		{"completion", with(`<completionCondition>${done}</completionCondition>`), "", "with a completion condition"},
		{"other rows", call(`<c:in source="lines"/>`, overLines), "", `reads all of "lines"`},
		{"results", with(`<loopDataOutputRef>results</loopDataOutputRef>`), "lines", "gathers its results"},
		{"subprocess", subprocess(overLines, two), "lines", "multi-instance subprocess"},
		{"branches", subprocess(overLines, two+`<task id="c"/>`+when("a", "c", "${line.qty > 1}")), "", "multi-instance subprocess"},
		{"nested", subprocess(overLines, call("", overLines)+`<task id="b"/>`), "", "inside a multi-instance subprocess"},
	} {
		t.Run(test.name, func(t *testing.T) {
			i := imported(t, model(test.contents), overlayOf(t, linesTable))
			def := i.Definition()
			if def.Activities[0].ForEach != test.forEach || !strings.Contains(strings.Join(def.NeedsEngine(), ";"), test.reason) {
				t.Errorf("it is for each %q, and needs an engine for %q", def.Activities[0].ForEach, def.NeedsEngine())
			}
			expect(t, i, "engine_only")
			if each := i.Node("sub:each"); each != nil && !slices.Contains(each.Reads, "lines.qty") {
				t.Errorf("the decision before it reads only %q", each.Reads)
			}
		})
	}
}

func TestAnOverlaysTableIsChecked(t *testing.T) {
	for overlay, want := range map[string]string{
		"fields: {lines: {type: table}}":                         "a row_key and columns",
		"activities: {a: {for_each: lines}}":                     "not a table",
		"fields: {lines: {row_key: line}}":                       "type: table",
		strings.Replace(linesTable, "y: line,", "y: id,", 1):     `the row key "id" is not a column`,
		linesTable + "activities: {a: {reads: [lines.qtty]}}":    `"lines.qty"`,
		linesTable + "activities: {a: {reads: ['lines[7].po']}}": "names columns, and no row",
	} {
		o, err := ParseOverlay([]byte(overlay))
		if err == nil {
			file, _ := Read([]byte(model(call("", overLines))))
			_, err = file.Import("p", o)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", overlay, err, want)
		}
	}
}

func TestSpheresOfAnItem(t *testing.T) {
	const two = `<task id="a"/><task id="b"/>`
	handlerOf := func(host string) string { return strings.Replace(compensated, `"sub"`, `"`+host+`"`, 1) }
	for _, test := range []struct {
		name, contents, overlay string
		// want are the spheres of a for the item 7/x, and earlier those if every sphere has just its node's key.
		want, earlier string
	}{
		{"activity", call("", overLines), "", "", ""},
		{"subprocess", subprocess(overLines, two), "", "", ""},
		{"a handler inside", subprocess(overLines, two+handlerOf("a")), "", "", ""},
		{"a handler for the last", subprocess(overLines, two+handlerOf("b")), "", "", "sub"},
		{"compensated", subprocess(overLines, two) + compensated, "", "sub (7)", "sub"},
		{"compensated once", subprocess("", call("", overLines)+`<task id="b">`+overLines+`</task>`) + compensated, "", "sub", "sub"},
		{"the overlay's", call("", overLines), "activities: {a: {spheres: [money]}}", "money", "money"},
		{"the overlay's, named alike", call("", overLines), "activities: {a: {spheres: [a]}}", "a:overlay", "a:overlay"},
	} {
		t.Run(test.name, func(t *testing.T) {
			spheres := func(p *process.Process, item string) string {
				return strings.Join(distinct(p.Spheres(p.Node("a"), item, func(string) bool { return false })), ",")
			}
			i := imported(t, model(test.contents), overlayOf(t, "listed: []\n"+test.overlay))
			renamed := strings.NewReplacer(process.AllInstances, "", process.EachInstance, "").Replace(asJSON(t, i.Definition()))
			def, _ := process.Parse([]byte(renamed))
			earlier, err := process.Compile(def)
			if err != nil {
				t.Fatal(err)
			}
			if got, was := spheres(i.Process, "7/x"), spheres(earlier, "7/x"); got != test.want || was != test.earlier {
				t.Errorf("got %q and %q", got, was)
			}
			if spheres(i.Process, "") == "" || spheres(earlier, "") == "" {
				t.Error("with no item it is in no sphere")
			}
		})
	}
}
