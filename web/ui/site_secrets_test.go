package ui_test

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// outsideValues are the margin's digits, which its totals share, and the private remark.
var outsideValues = []string{"777000", "For managers"}

// invoicesAtEachStage returns cases whose task is ready, started, done, back again, and deferred.
// An incident's reason quotes the private remark.
func (s *site) invoicesAtEachStage(clerk accounts.Actor) []string {
	ctx := s.t.Context()
	ready, started, done, redone := s.invoice(), s.invoice(), s.invoice(), s.invoice()
	done.do("enter", `{"net": 1}`)
	done.start("review")
	redone.do("enter", `{"net": 1}`)
	redone.do("review", `{"remark": "For managers again"}`)
	_, err := s.Cases.Report(ctx, boss, redone.id, cases.Report{Reason: "For managers", Suspects: []string{"net", "margin"}})
	s.check(err)
	redone.rollBack(2)
	for _, r := range []run{started, redone} {
		_, err := s.Cases.Start(ctx, clerk, r.id, "enter")
		s.check(err)
	}
	deferred := s.invoice()
	deferred.fail("enter")
	deferred.apply(1, cases.PlanRequest{Remedy: recovery.Defer, Fields: s.input(`{"net": 2}`)})
	return []string{ready.id, started.id, done.id, redone.id, deferred.id}
}

func (s *site) callAPI(token, method, path, body string) page {
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.server.URL+path, strings.NewReader(body))
	s.check(err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
	response, err := s.server.Client().Do(request)
	s.check(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	s.check(err)
	return page{t: s.t, Response: response, html: string(answer)}
}

// apiBodies let a worker's commands succeed, by the last part of their path.
var apiBodies = map[string]string{
	"cases": `{"definition": "invoice"}`, "executions": `{"activity": "enter"}`,
	"commit": `{"outputs": {"net": 1}}`, "confirm": `{"outputs": {"net": 1}}`, "abort": `{"reason": "No", "suspects": ["price"]}`,
}

func TestAWorkerGetsNoOutsideFieldOnAnyRoute(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		b := s.signedIn(accounts.Worker, "clerks")
		token, err := s.Accounts.CreateToken(t.Context(), "robot", accounts.Worker, []string{"clerks"})
		s.check(err)
		values := func(name string) map[string][]string {
			ids := s.invoicesAtEachStage(accounts.Actor{Name: name, Role: accounts.Worker, Groups: []string{"clerks"}})
			return map[string][]string{":case": ids, ":n": {"1", "2", "3", "4"}, ":key": {"invoice"}}
		}
		byName, sawOwnInput := map[bool]string{false: "worker", true: "robot"}, map[bool]bool{}
		reading := map[bool]map[string][]string{false: values("worker"), true: values("robot")}

		for _, route := range s.routes() {
			api := isAPI(route)
			params := reading[api]
			if route.Path == "/sign-out" {
				continue
			} else if route.Method == http.MethodPost && strings.Contains(route.Path, "/executions") {
				params = values(byName[api]) // a command would spoil the cases for the next
			}
			for _, path := range addresses(route, params) {
				var answers []page
				if api {
					answers = append(answers, s.callAPI(token, route.Method, path, apiBodies[path[strings.LastIndex(path, "/")+1:]]))
				} else {
					for _, net := range []string{"a lot", "1"} {
						b.header.Set("Accept", "application/json")
						p := b.send(route.Method, path, url.Values{"_csrf": {b.csrf}, "activity": {"enter"}, "value.net": {net}, "reason": {"No"}})
						if answers = append(answers, p); p.StatusCode == http.StatusSeeOther {
							answers = append(answers, b.get(p.Header.Get("Location")))
						}
					}
				}
				for _, p := range answers {
					p.lacks(outsideValues...)
					sawOwnInput[api] = sawOwnInput[api] || strings.Contains(p.html, "Paper Mill")
				}
			}
		}
		if !sawOwnInput[false] || !sawOwnInput[true] {
			t.Errorf("the worker never saw their own task: %v", sawOwnInput)
		}
	})
}
