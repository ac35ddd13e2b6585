package compat

import (
	"fmt"
	"strings"
)

// story is the life of a case. The release plays its parts in this order, each for all stories before the next.
// Any part may be nil.
type story struct {
	key string
	// begin is played while the server works its jobs.
	begin moves
	// breakOff sets off a job that an obstacle stops half way.
	breakOff moves
	// withoutJobs is played while rules, timers and signals wait, and the webhook's receiver is down.
	withoutJobs moves
	// finish comes after the stop, once the jobs that waited have ended. It is all that today's program plays.
	finish moves
}

type moves func(c player)

// play plays one part of every story.
func (s *site) play(part func(story) moves) {
	for _, st := range stories {
		if play := part(st); play != nil {
			s.story = st.key
			play(player{s, st.key})
		}
	}
	s.story = ""
}

// player makes the moves of one case. A move that is refused ends the test.
type player struct {
	site *site
	key  string
}

// other returns the player of a further case of the story.
func (c player) other(suffix string) player {
	return player{c.site, c.key + "-" + suffix}
}

func (c player) create(definition, fields string) {
	body := fmt.Sprintf(`{"definition": %q, "key": %q, "fields": %s}`, definition, c.key, fields)
	c.site.call("POST /cases", body, nil)
}

func (c player) id() string {
	return list[listedCase](c.site, "/cases?key="+c.key)[0].ID
}

func (c player) path() string {
	return "/cases/" + c.id()
}

// post sends a body to a path below the case's, and returns the answer's id if that is a number.
func (c player) post(path, body string) int {
	var answer struct{ ID any }
	c.site.call("POST "+c.path()+path, body, &answer)
	number, _ := answer.ID.(float64)
	return int(number)
}

func (c player) start(activity string) (execution int) {
	return c.post("/executions", fmt.Sprintf(`{"activity": %q}`, activity))
}

func (c player) commit(execution int, outputs string) {
	c.post(fmt.Sprintf("/executions/%d/commit", execution), `{"outputs": `+outputs+`}`)
}

func (c player) run(activity, outputs string) {
	c.commit(c.start(activity), outputs)
}

func (c player) fail(activity, code string) {
	execution := c.start(activity)
	c.post(fmt.Sprintf("/executions/%d/abort", execution), fmt.Sprintf(`{"reason": "No luck", "code": %q}`, code))
}

// propose makes a plan for the case's latest incident.
func (c player) propose(request string) (plan int) {
	latest := len(list[struct{}](c.site, c.path()+"/incidents"))
	return c.post(fmt.Sprintf("/incidents/%d/plans", latest), request)
}

func (c player) approve(plan int) {
	c.post(fmt.Sprintf("/plans/%d/approve", plan), `{"note": "Go ahead"}`)
}

func (c player) remedy(request string) {
	c.approve(c.propose(request))
}

func (c player) compensate(execution int, result string) {
	c.post(fmt.Sprintf("/executions/%d/compensation", execution), fmt.Sprintf(`{"result": %q}`, result))
}

// engine is a case's engine.
type engine struct {
	player
	definition string
}

func (c player) engineOf(definition string) engine { return engine{c, definition} }

// send sends an event with an id, and with a caseseq unless that is 0. It returns the action that is answered.
func (e engine) send(id string, caseseq int, eventType, data string) (action string) {
	attributes := fmt.Sprintf(`"specversion": "1.0", "source": %q, "id": %q, "subject": %[1]q`, e.key, id)
	if caseseq != 0 {
		attributes += fmt.Sprint(`, "caseseq": `, caseseq)
	}
	body := fmt.Sprintf(`{%s, "type": "backstitch.%s", "data": {"definition": %q, "definition_version": 1, %s}}`,
		attributes, eventType, e.definition, data)
	var answer struct{ Action string }
	e.site.call("POST /events", body, &answer)
	return answer.Action
}

// about names an execution such as "book_hotel#2", and its activity.
func about(execution string) string {
	activity, _, _ := strings.Cut(execution, "#")
	return fmt.Sprintf(`"activity": %q, "execution": %q`, activity, execution)
}

// ask asks whether to run an execution, and expects an action.
func (e engine) ask(execution, want string) {
	if got := e.send("started "+execution, 0, "activity.started", about(execution)); got != want {
		e.site.t.Fatalf("%s: the action for %s is %q, want %q", e.key, execution, got, want)
	}
}

func (e engine) commit(caseseq int, execution, outputs string) {
	e.send("committed "+execution, caseseq, "activity.committed", about(execution)+`, "outputs": `+outputs)
}

func (e engine) run(execution, outputs string) {
	e.ask(execution, "run")
	e.commit(0, execution, outputs)
}

func (e engine) resume(replays string) {
	e.send("resumed", 0, "case.resumed", fmt.Sprintf(`"plan": 1, "replays": %q`, replays))
}

func (e engine) complete(caseseq int) {
	e.send("completed", caseseq, "case.completed", `"actor": "engine"`)
}

// obstruct has SQLite refuse a change, such as "INSERT ON firings", to the rows of this case until the stop.
func (c player) obstruct(change string) {
	c.site.database().Exec(fmt.Sprintf(`CREATE TRIGGER obstacle_%s BEFORE %s WHEN NEW.case_key = '%s'
		BEGIN SELECT RAISE(ABORT, 'an obstacle'); END`, strings.ReplaceAll(c.key, "-", "_"), change, c.key))
}
