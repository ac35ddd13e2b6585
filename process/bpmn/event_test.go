package bpmn

import (
	"slices"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/process"
)

const (
	timer    = `<timerEventDefinition><timeDuration>P${days}D</timeDuration></timerEventDefinition>`
	paid     = `<messageEventDefinition messageRef="m"/>`
	mapsOut  = `<extensionElements><z:ioMapping><z:output source="=net * 2" target="gross"/></z:ioMapping></extensionElements>`
	doubling = `<extensionElements><c:executionListener event="end" expression="${execution.setVariable('gross', net * 2)}"/></extensionElements>`
	listener = `<extensionElements><c:executionListener event="start" class="L"/></extensionElements>`
)

// between puts a flow node w between the tasks a and b.
func between(kind, inner string) string {
	return withMessage(model(tasks+`<`+kind+` id="w">`+inner+`</`+kind+`>`, "s a w b e"))
}

// onBoundary puts an event x on the task a.
func onBoundary(attrs, inner string) string {
	return withMessage(model(forEngine+tasks+`<boundaryEvent id="x" attachedToRef="a"`+attrs+`>`+inner+`</boundaryEvent>`, "s a e", "x b e"))
}

func withMessage(source string) string {
	message := `<message id="m">` + extensions(`<z:subscription correlationKey="=reference"/>`) + `</message><signal id="g" name="go-${site}"/>`
	return strings.Replace(source, "<process", message+"<process", 1)
}

// events are by key. The flows are some that must be there.
var eventTests = []struct {
	name, source string
	events       map[string]string
	flows        []string
}{
	{"timer", between("intermediateCatchEvent", timer), map[string]string{"w": "days >"}, []string{"a>w", "w>b"}},
	{"fixed timer", between("intermediateCatchEvent", strings.Replace(timer, "${days}", "2", 1)), map[string]string{"w": ">"}, nil},
	{"timer in another language", between("intermediateCatchEvent", strings.Replace(timer, "P${days}D", "delay", 1)), map[string]string{"w": "? >"}, nil},
	{"message", between("intermediateCatchEvent", paid), map[string]string{"w": "reference > ?"}, nil},
	{"mapped message", between("intermediateCatchEvent", mapsOut+paid), map[string]string{"w": "reference,net > gross"}, nil},
	{"message with no key", between("intermediateCatchEvent", forEngine+`<messageEventDefinition/>`), map[string]string{"w": "? > ?"}, nil},
	{"signal", between("intermediateCatchEvent", `<signalEventDefinition signalRef="g"/>`), map[string]string{"w": "site > ?"}, nil},
	{"condition", between("intermediateCatchEvent", `<conditionalEventDefinition><condition>${due}</condition></conditionalEventDefinition>`),
		map[string]string{"w": "due >"}, nil},
	{"mapping", between("intermediateThrowEvent", mapsOut), map[string]string{"w": "net > gross"}, []string{"a>w", "w>b"}},
	{"milestone", between("intermediateThrowEvent", forEngine), nil, nil},
	{"delegate at the end", model(`<task id="a"/><endEvent id="e"><messageEventDefinition c:class="Send"/></endEvent>`, "a e"),
		map[string]string{"e": "? > ?"}, []string{"a>e", "e>end"}},
	{"flow", model(tasks+`<sequenceFlow id="f" sourceRef="a" targetRef="b">`+doubling+`</sequenceFlow>`, "s a", "b e"),
		map[string]string{"f": "net > gross"}, []string{"a>f", "f>b"}},
	{"start form", model(`<startEvent id="s" c:formKey="f">`+paid+`</startEvent><task id="a"/>`, "s a"), nil, []string{"start>a"}},
	{"start and end", model(`<startEvent id="s">`+doubling+`</startEvent><task id="a"/><endEvent id="e">`+listener+`</endEvent>`, "s a e"),
		map[string]string{"s:code": "net > gross", "e:code": "? > ?"}, []string{"s:code>a", "e:code>end"}},
	{"vendor's script", between("exclusiveGateway", extensions(`<postScript xmlns="urn:vendor"/>`)), map[string]string{"w:code": "? > ?"}, nil},
	{"split", model(tasks+`<exclusiveGateway id="x">`+doubling+`</exclusiveGateway>`+when("x", "a", "${gross > 1}"), "s x b"),
		map[string]string{"x:code": "net > gross"}, []string{"start>x:code", "x:code>x"}},
	{"join", model(tasks+`<parallelGateway id="j">`+listener+`</parallelGateway>`, "s a j e", "s b j"),
		map[string]string{"j:code": "? > ?"}, []string{"a>j", "j>j:code", "!fires_twice"}},
	{"join and split", model(tasks+`<parallelGateway id="j">`+listener+`</parallelGateway><task id="c"/><task id="d"/>`, "s a j c", "s b j d"),
		map[string]string{"j:code": "? > ?"}, []string{"a>j:join", "j:join>j:code", "j:code>j", "!fires_twice", "runs"}},
	{"process", model(listener+doubling+tasks, "s a", "s b"),
		map[string]string{"start:code": "? > ?", "end:code": "net > gross"}, []string{"start>start:code", "end:code>end", "!fires_twice", "runs"}},
	{"subprocess", model(`<subProcess id="sub">` + extensions(`<z:ioMapping><z:input source="=price" target="net"/>
		<z:output source="=net * 2" target="gross"/></z:ioMapping>`) + `<task id="a"/></subProcess>`),
		map[string]string{"sub:code": "price > net", "sub:end:code": "net,price > gross"}, []string{"sub:code>a", "sub:end>sub:end:code"}},
	{"boundary timer", onBoundary("", timer), nil, []string{"a:outcome>x", "x>b"}},
	{"boundary listener", onBoundary("", doubling+timer), map[string]string{"x:code": "days,net > gross"}, []string{"a:outcome>x", "x>x:code"}},
	{"boundary message", onBoundary("", `<messageEventDefinition/>`), map[string]string{"x:code": "? > ?"}, []string{"a:outcome>x"}},
}

func TestEventsStandForWhatRunsBetweenTasks(t *testing.T) {
	for _, test := range eventTests {
		t.Run(test.name, func(t *testing.T) {
			i := imported(t, test.source, Overlay{})
			events := map[string]string{}
			for _, a := range i.Definition().Activities {
				if a.Event {
					events[a.Key] = setsOf(i, a.Key)
				}
			}
			if len(events)+len(test.events) > 0 && asJSON(t, events) != asJSON(t, test.events) {
				t.Errorf("got %q", events)
			}
			expect(t, i, test.flows...)
		})
	}
}

func flowTo(t *testing.T, i Imported, key string) process.Flow {
	t.Helper()
	flows := i.Definition().Flows
	at := slices.IndexFunc(flows, func(f process.Flow) bool { return f.To == key })
	if at < 0 {
		t.Fatalf("no flow leads to %s in %q", key, outline(i))
	}
	return flows[at]
}

func TestADecisionAmongEventsReadsWhatTheyRead(t *testing.T) {
	bean := strings.Replace(timer, "days", "calendar.left()", 1)
	race := model(tasks+`<eventBasedGateway id="r"/><intermediateCatchEvent id="x">`+timer+`</intermediateCatchEvent>`, "s r x a", "r b")
	for _, test := range []struct{ source, overlay, to, want string }{
		{onBoundary("", timer), "", "x", "days"},
		{onBoundary("", listener+timer), "", "x", "days"},
		{onBoundary(` cancelActivity="false"`, timer), "", "x:again", "days"},
		{onBoundary("", bean), "", "x", "+"},
		{onBoundary("", bean), `activities: {"x:code": {reads: [due]}}`, "x", "due"},
		{strings.Replace(onBoundary("", paid), forEngine, extensions("<z:properties/>"), 1), "", "x", "reference"},
		{race, "", "x", "days"},
	} {
		f := flowTo(t, imported(t, test.source, overlayOf(t, "listed: []\n"+test.overlay)), test.to)
		if got := setInWords(append([]string{}, f.Reads...), f.ReadsMore); got != test.want {
			t.Errorf("%s: got %s, want %s", test.source, got, test.want)
		}
	}
}

func TestTasksOfAnEventSubprocessAnswerForItsEventsAndConditions(t *testing.T) {
	i := imported(t, model(`<task id="c"/><subProcess triggeredByEvent="true"><startEvent id="s">`+timer+`</startEvent>`+
		extended("callActivity", passes)+when("s", "a", "${late}")+`<endEvent id="e">`+doubling+`</endEvent></subProcess>`, "a e"), Overlay{})
	if got := setsOf(i, "a"); got != "x,days,net,late > y+" {
		t.Errorf("got %s", got)
	}
}

func TestFlowsHaveTheirIDs(t *testing.T) {
	i := imported(t, model(tasks+`<inclusiveGateway id="o"/><inclusiveGateway id="j"/>
		<sequenceFlow id="f" sourceRef="o" targetRef="b">`+extensions(`<code xmlns="urn:vendor"/>`)+`</sequenceFlow>`, "s o a j e", "b j"), Overlay{})
	for to, want := range map[string]string{"o": "s-o", "o:take_2": "", "a": "o-a", "f": "f", "b": ""} {
		if got := flowTo(t, i, to).ID; got != want {
			t.Errorf("the flow to %s has the id %q, want %q", to, got, want)
		}
	}
	if turns := i.Turns("o", []string{"f"}); len(turns) != 3 || turns[1].Flows[0].To.Key != "f" {
		t.Errorf("an engine's word for the flow f gives %+v", turns)
	}
}

func TestEffectsAreNotGuessed(t *testing.T) {
	const job = `<extensionElements><z:taskDefinition type="t"/></extensionElements>`
	handled := func(host string) string { return strings.Replace(compensated, `"sub"`, `"`+host+`"`, 1) }
	for contents, want := range map[string]process.Effect{
		`<serviceTask id="a"/>`:  process.UnknownEffect,
		`<sendTask id="a"/>`:     process.UnknownEffect,
		`<callActivity id="a"/>`: process.UnknownEffect,
		`<businessRuleTask id="a" c:type="external" c:topic="t"/>`:                                   process.UnknownEffect,
		`<scriptTask id="a">` + job + `</scriptTask>`:                                                process.UnknownEffect,
		extended("task", `<c:connector/>`):                                                           process.UnknownEffect,
		`<task/><intermediateThrowEvent id="a">` + job + `</intermediateThrowEvent>`:                 process.UnknownEffect,
		`<task/><endEvent id="a"><messageEventDefinition c:delegateExpression="${d}"/></endEvent>`:   process.UnknownEffect,
		`<subProcess id="a"><endEvent>` + job + `</endEvent></subProcess>`:                           process.UnknownEffect,
		`<serviceTask id="a"/>` + handled("a"):                                                       process.Compensable,
		`<subProcess id="sub"><serviceTask id="a"/><serviceTask id="b"/></subProcess>` + compensated: process.UnknownEffect,
		`<serviceTask id="a" isForCompensation="true"/>`:                                             "",
		`<userTask id="a"/>`:                           "",
		`<businessRuleTask id="a" c:decisionRef="d"/>`: "",
		extended("scriptTask", script):                 "",
	} {
		if got := imported(t, model(contents), Overlay{}).Activity("a").Effect; got != want {
			t.Errorf("%s: got %q, want %q", contents, got, want)
		}
	}
}

func TestAnOverlayAnswersForEffectsAndEvents(t *testing.T) {
	source := strings.Replace(between("intermediateCatchEvent", paid), `<task id="a"/>`, `<serviceTask id="a"/>`, 1)
	i := imported(t, source, overlayOf(t, "activities: {a: {effect: none}, b: {effect: unknown}, w: {writes: [sum], effect: irreversible}}"))
	got := []any{i.Activity("a").Effect, i.Activity("b").Effect, i.Activity("w").Effect, setsOf(i, "w")}
	if asJSON(t, got) != asJSON(t, []string{"none", "unknown", "irreversible", "reference > sum"}) {
		t.Errorf("got %q", got)
	}
	expect(t, i, "!stale_overlay", "!"+codeUnknownSet)
}

func TestOnlyCamunda8CompensatesAllInstancesAtOnce(t *testing.T) {
	for engine, want := range map[string]bool{"<z:properties/>": true, "<c:properties/>": false} {
		i := imported(t, model(extensions(engine)+`<task id="sub"/>`+compensated), Overlay{})
		if got := i.Activity("undo").CompensatesAll; got != want {
			t.Errorf("%s: got %t", engine, got)
		}
	}
}

func TestAListenerAddsNoShapeButItsHostBearsItsMark(t *testing.T) {
	file, err := Read([]byte(between("exclusiveGateway", listener)))
	if err != nil {
		t.Fatal(err)
	}
	sheets, err := file.Sheets("p")
	if err != nil {
		t.Fatal(err)
	}
	if shapes := sheets[0].Shapes; len(shapes) != 5 || !slices.Equal(shapes[4].Hides, []string{"w:code", "w"}) {
		t.Errorf("got %+v", shapes)
	}
}
