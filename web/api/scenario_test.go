package api_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// TestScenarios takes turns at two replicas, so each must catch up with what the other wrote.
func TestScenarios(t *testing.T) {
	each(t, func(t *testing.T, admin client) {
		other := admin.replica()
		for _, name := range scenarios(t) {
			t.Run(name, func(t *testing.T) { playScenario(t, name, admin, other) })
		}
	})
}

func scenarios(t *testing.T) (names []string) {
	files, err := os.ReadDir("testdata/scenarios")
	if err != nil || len(files) == 0 {
		t.Fatal("no scenarios: ", err)
	}
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".json"))
	}
	return names
}

func playScenario(t *testing.T, name string, replicas ...client) {
	scenario := parse(t, []byte(fixture(t, "scenarios/"+name+".json")))
	definition := scenario.at("definition").String()
	if strings.HasSuffix(definition, ".json") {
		definition = fixture(t, definition)
	}
	p := &play{client: replicas[0], executions: map[string][]string{}}
	p.t = t
	p.path = p.begin(definition, scenario.at("fields").String())
	for i, step := range scenario.at("steps").list() {
		p.site, p.step = replicas[i/2%len(replicas)].site, step
		if p.do(); t.Failed() {
			t.Fatalf("at step %d: %v", i+1, step)
		}
	}
}

type play struct {
	client
	path, incident, plan string
	executions           map[string][]string // by activity
	step                 doc
}

func (p *play) do() {
	// A step is named by one of its keys. "plan" comes first since such a step has many others.
	for _, verb := range []struct {
		name string
		do   func(doc)
	}{
		{"plan", p.propose}, {"start", p.start}, {"commit", p.commit}, {"abort", p.abort}, {"report", p.report},
		{"run", func(a doc) { p.start(a); p.commit(a) }}, {"fail", func(a doc) { p.start(a); p.abort(a) }},
		{"diagnose", p.diagnose}, {"approve", p.approve}, {"compensate", p.compensate}, {"case", p.look},
	} {
		if subject := p.step.at(verb.name); subject.v != nil {
			verb.do(subject)
			return
		}
	}
	p.t.Error("unknown step")
}

// id returns the latest execution of an activity, or the second for "review#2".
func (p *play) id(name doc) string {
	activity, nth, _ := strings.Cut(name.String(), "#")
	n, _ := strconv.Atoi(nth)
	return p.executions[activity][cmp.Or(n, len(p.executions[activity]))-1]
}

func (p *play) ids(names doc) []string { return texts(names.list(), p.id) }

func texts(docs []doc, show func(doc) string) (shown []string) {
	for _, d := range docs {
		shown = append(shown, show(d))
	}
	return shown
}

// post sends body with those of the step's keys that are named. If the step is
// to be refused it returns false, having checked that the history did not grow.
func (p *play) post(path string, body object, keys ...string) (doc, bool) {
	for _, key := range keys {
		if v := p.step.at(key).v; v != nil {
			body[key] = v
		}
	}
	refusal := p.step.at("refused")
	if refusal.v == nil {
		return p.ok("POST "+p.path+path, body), true
	}
	state := func() string { return fmt.Sprint(p.ok("GET "+p.path, nil), p.ok("GET "+p.path+"/history", nil)) }
	before := state()
	if p.refused(fmt.Sprint(refusal.at("0"), " ", refusal.at("1")), "POST "+p.path+path, body); state() != before {
		p.t.Error("the refusal changed the case")
	}
	return doc{}, false
}

func (p *play) start(activity doc) {
	if e, ok := p.post("/executions", object{"activity": activity.v}); ok {
		p.executions[activity.String()] = append(p.executions[activity.String()], e.at("id").String())
		p.values("inputs", e.at("inputs"))
	}
}

func (p *play) commit(name doc) { p.post("/executions/"+p.id(name)+"/commit", object{}, "outputs") }

func (p *play) abort(name doc) {
	incident, _ := p.post("/executions/"+p.id(name)+"/abort", object{"reason": "failed"}, "reason", "suspects", "effect_unknown")
	p.incident = "/incidents/" + incident.at("id").String()
}

func (p *play) report(suspects doc) {
	incident, _ := p.post("/incidents", object{"reason": "wrong value", "suspects": suspects.v})
	p.incident = "/incidents/" + incident.at("id").String()
}

func (p *play) diagnose(beta doc) {
	incident := p.ok("GET "+p.path+p.incident+"?beta="+beta.String(), nil)
	p.set("bad", incident.at("bad_fields.*.field"), doc.String)
	p.equal("ranking", texts(incident.at("candidates.*.execution").list(), doc.String), p.ids(p.step.at("candidates.*.0")))
	for i, row := range p.step.at("candidates").list() {
		for j, figure := range row.list()[1:] {
			exact, _ := new(big.Rat).SetString(figure.String())
			nearest, _ := exact.Float64()
			incident.has(p.t, fmt.Sprintf("candidates.%d.%s", i, []string{"reparability", "reactivity", "score"}[j]), doc{nearest}.String())
		}
	}
}

func (p *play) propose(remedy doc) {
	body := object{"remedy": remedy.v}
	number := func(name doc) any { return parse(p.t, []byte(p.id(name))).v }
	if point := p.step.at("point"); point.v != nil {
		body["point"] = number(point)
	}
	if mode := p.step.at("mode"); mode.v != nil {
		body["undo"] = mode.v
	}
	var pins []any
	for _, pin := range p.step.at("pin").list() {
		pins = append(pins, number(pin))
		body["keep"] = pins
	}
	plan, ok := p.post(p.incident+"/plans", body, "fields")
	if !ok {
		return
	}
	p.plan = "/plans/" + plan.at("id").String()
	plan.has(p.t, "feasible", strconv.FormatBool(p.step.at("feasible").v != false))
	if undo := p.step.at("undo"); undo.v != nil {
		p.equal("undo", texts(plan.at("undo.*.execution").list(), doc.String), p.ids(undo))
	}
	p.set("redo", plan.at("redo.*.execution"), p.id)
	p.set("keep", plan.at("keep.*.execution"), p.id)
	p.set("if_changed", plan.at("if_changed.*.execution"), p.id)
	conditional, after := []any{}, object{}
	for _, row := range plan.at("redo").list() {
		if row.at("conditional").v == true {
			conditional = append(conditional, row.at("execution").v)
		}
	}
	p.set("conditional", doc{conditional}, p.id)
	if changes, stated := p.step.at("changes").v.(object); stated {
		for _, change := range plan.at("changes").list() {
			after[change.at("field").String()] = change.at("after").v
		}
		p.equal("changed fields", slices.Sorted(maps.Keys(after)), slices.Sorted(maps.Keys(changes)))
		p.values("changes", doc{after})
	}
}

func (p *play) approve(doc) {
	p.post(p.plan+"/approve", object{"note": "reviewed"}, "accept_irreversible")
}

func (p *play) compensate(name doc) {
	p.post("/executions/"+p.id(name)+"/compensation", object{"result": "done"}, "result")
}

func (p *play) look(status doc) {
	c := p.ok("GET "+p.path, nil).has(p.t, "status", status.String())
	p.set("ready", c.at("ready"), doc.String)
	p.values("fields", c.at("fields"))
	if due := p.step.at("due"); due.v != nil {
		p.equal("compensations", texts(c.at("pending_compensations").list(), doc.String), p.ids(due))
	}
	if open := c.at("open_incidents").list(); len(open) > 0 {
		p.incident = "/incidents/" + open[len(open)-1].String()
	}
}

func (p *play) equal(what string, got, want []string) {
	if !slices.Equal(got, want) {
		p.t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// set compares got with the step's list of that name, if it has one, in any order.
func (p *play) set(key string, got doc, show func(doc) string) {
	if want := p.step.at(key); want.v != nil {
		p.equal(key, slices.Sorted(slices.Values(texts(got.list(), doc.String))), slices.Sorted(slices.Values(texts(want.list(), show))))
	}
}

func (p *play) values(key string, got doc) {
	want, _ := p.step.at(key).v.(object)
	for field, v := range want {
		got.has(p.t, field, doc{v}.String())
	}
}
