package ui_test

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
)

func TestAWorkersStartFormHasOnlyTheirFields(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		order, err := os.ReadFile("../../examples/order.yaml")
		s.check(err)
		s.define(order)
		const action = "/cases/new?definition=order"
		b := s.signedIn(accounts.Worker, "sales")
		form := b.get("/cases/new")
		form.is(http.StatusOK, `action="`+action+`"`, `name="value.items"`)
		form.lacks("value.packages", "value.closing_note")
		s.signedIn(accounts.Operator).get(action).is(http.StatusOK, `name="value.packages"`)

		refused := b.post(action, "value.items", "Pens", "value.packages", "2")
		refused.is(http.StatusUnprocessableEntity, "“Packages” is left to a later task", "Pens")
		refused.lacks("#field-value.packages", "#field-packages")

		b.post(action, "value.items", "Pens").goesTo("/tasks")
		claim := regexp.MustCompile(`/cases/[^/"]+/executions`).FindString(b.get("/tasks").html)
		b.post(claim, "activity", "receive_order").goesTo(claim + "/1")
		b.get(claim+"/1").is(http.StatusOK, "Pens", "for you to check: Items.")
		b.post(claim+"/1", "value.items", "Ink", "value.payment", "Card", "value.address", "Here").goesTo("/tasks")
		b.get(claim+"/1").is(http.StatusOK, "What it read", "Pens", "Ink")
	})
}

func TestProcessesAreOfferedByNameAndToldApart(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		for key, header := range map[string]string{
			"a": "name: Zoo visit", "b": "name: Échange", "c": "name: claim", "d": "name: Claim",
			"e": "name: Remote\nengine_only: [it has a timer]",
		} {
			s.define(fmt.Appendf(nil, "key: %s\n%s\nactivities: [{key: do}]", key, header))
		}
		b := s.signedIn(accounts.Operator)
		offers := func(path, pattern, want string) {
			t.Helper()
			var got []string
			for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(b.get(path).html, -1) {
				got = append(got, match[1])
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("%s offers %q, want %s", path, got, want)
			}
		}
		offers("/cases/new", `definition=\w">([^<]+)`, "claim (c), Claim (d), Échange, Zoo visit")
		for _, path := range []string{"/cases", "/incidents", "/dashboard", "/batches/new"} {
			offers(path, `<option value="[a-e]"[^>]*>([^<]+)`, "claim (c), Claim (d), Échange, Remote, Zoo visit")
		}
		b.get("/cases/new?definition=e").is(http.StatusUnprocessableEntity, "Only an engine can run Remote")
	})
}
