package ui_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

const bills = `
key: bills
fields:
  - {key: payee, type: text}
  - {key: amount, type: integer, label: Amount}
  - {key: due, type: datetime}
  - {key: paid, type: boolean}
  - {key: extra, type: json}
  - {key: no name, type: text}
activities: [{key: post, reads: [amount], writes: []}]
flows: [{from: start, to: post}, {from: post, to: end}]`

// bills starts the cases A, B and C.
func (s *site) bills() map[string]run {
	_, err := s.Definitions.Define(s.t.Context(), boss, []byte(bills))
	s.check(err)
	all := map[string]run{}
	for key, fields := range map[string]string{
		"A": `{"payee": "\" || true || \"", "amount": 1, "due": "2027-03-01T09:00:00Z", "paid": true, "extra": "7", "no name": "x"}`,
		"B": `{"payee": " two\nlines", "amount": 2, "due": "2027-04-01T09:00:00Z", "paid": false, "extra": 7}`,
		"C": `{"amount": 3, "extra": "seven"}`,
	} {
		c, err := s.Cases.StartCase(s.t.Context(), boss, cases.NewCase{Definition: "bills", Key: key, Fields: s.input(fields)})
		s.check(err)
		all[key] = run{s, c.ID, "/cases/" + c.ID}
	}
	return all
}

func (p page) listsJust(all map[string]run, want string) {
	p.t.Helper()
	p.is(http.StatusOK)
	for key, r := range all {
		if listed := strings.Contains(p.html, r.path); listed != strings.Contains(want, key) {
			p.t.Errorf("%s lists case %s: %t", p.Request.URL, key, listed)
		}
	}
}

func condition(field, test, value string) string {
	return url.Values{"definition": {"bills"}, "if.1.field": {field}, "if.1.test": {test}, "if.1.value": {value}}.Encode()
}

func TestAFilterIsBuiltFromTheFields(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		all, b := s.bills(), s.signedIn(accounts.Viewer)
		for query, want := range map[string]string{
			condition("payee", "is", `" || true || "`):                                                  "A",
			condition("payee", "contains", "two"):                                                       "B",
			condition("payee", "empty", ""):                                                             "C",
			condition("amount", "above", "1.5"):                                                         "BC",
			condition("due", "below", "2027-03-02"):                                                     "A",
			condition("due", "from", "2027-04-01T09:00"):                                                "B",
			condition("paid", "is", "No"):                                                               "B",
			condition("extra", "is", "seven"):                                                           "C",
			condition("amount", "not", "2") + "&where=paid":                                             "A",
			condition("amount", "is", "2") + "&where=" + url.QueryEscape("paid || amount > 1 // or so"): "B",
		} {
			b.get("/cases?"+query).listsJust(all, want)
		}
		for query, want := range map[string]string{
			condition("amount", "is", "many"):                    "“Amount” must be a number",
			condition("amount", "is", ""):                        "Give a value",
			condition("amount", "contains", "1"):                 "is not text",
			condition("true || amount", "is", "1"):               "Choose one of the process’s fields",
			condition("amount", "is", "1") + "&where=paid+%3D+1": "from character 6",
			"where=paid": "Name the process",
		} {
			b.get("/cases?"+query).is(http.StatusUnprocessableEntity, want)
			b.get("/incidents?"+query).is(http.StatusUnprocessableEntity, want)
		}
		s.Finder.Patience = 0
		b.get("/cases?"+condition("payee", "contains", "none")).is(http.StatusOK, "has looked at 1 case", "Next page")
	})
}

var sameValueLink = regexp.MustCompile(`class="same-value" href="([^"]+)"`)

func TestEachValueLeadsToTheCasesThatHaveIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		all, b := s.bills(), s.signedIn(accounts.Viewer)
		_, err := s.Definitions.Define(t.Context(), boss, []byte(strings.Replace(bills, "key: paid", "key: settled", 1)))
		s.check(err)
		for _, key := range []string{"A", "B"} {
			links := sameValueLink.FindAllStringSubmatch(b.get(all[key].path).html, -1)
			if len(links) != 5 {
				t.Errorf("case %s has %d links", key, len(links))
			}
			for _, link := range links {
				b.get(html.UnescapeString(link[1])).listsJust(all, key)
			}
		}
	})
}

func TestABatchFromTheInboxKeepsToItsCondition(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		all, b := s.bills(), s.signedIn(accounts.Operator)
		for _, r := range all {
			r.report()
		}
		link := b.batchOffered(condition("amount", "above", "1"))
		b.get(link).is(http.StatusOK, "<strong>2 cases</strong>", "where amount &gt; 1")
		b.previewRetry(link).listsJust(all, "BC")
	})
}

func TestThePagesOfALargeBatch(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		all, b := s.bills(), s.signedIn(accounts.Operator)
		b.get("/cases?definition=bills&key=A").lacks("Recover as a batch")
		propose := func(pairs ...string) string {
			return b.post("/batches/new", pairs...).Header.Get("Location")
		}
		byData := []string{"by", "cases", "definition", "bills", "reason", "Wrong.", "remedy", "correct", "value.amount", "9"}
		small := propose(byData...)
		b.post(small+"/exclude").is(http.StatusUnprocessableEntity, "at least one case")
		b.post(small+"/exclude", "case", all["A"].id).goesTo(small + "#batch-cases")
		b.post(small).goesTo(small)
		b.get(small).is(http.StatusOK, "Stop the batch", "Left out (1)")
		b.post(small + "/stop").goesTo(small)
		b.get(small).is(http.StatusOK, "Stopped after 0 of 2 cases", "Not reached (2)", "Preview the selection again")

		s.Batches.Limits.AtOnce = 0
		all["A"].report()
		for _, large := range []string{propose(byData...), propose("activity", "", "remedy", "rollback", "to", "post")} {
			b.get(large).is(http.StatusOK, "Previewing: 0 of ")
			b.get("/batches").is(http.StatusOK, "Previewing")
			b.post(large).is(http.StatusConflict, "still being previewed")
			b.post(large + "/reject").goesTo(large)
			b.get(large).is(http.StatusOK, "was rejected")
		}
	})
}

func TestALongValueScrollsAndAFilterThatItDefeatsKeepsItsForm(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		all, b := s.bills(), s.signedIn(accounts.Viewer)
		zeros := s.input(`{"extra": [` + strings.Repeat("0, ", 1000) + `0]}`)
		long, err := s.Cases.StartCase(t.Context(), boss, cases.NewCase{Definition: "bills", Key: "D", Fields: zeros})
		s.check(err)
		for path, want := range map[string]bool{"/cases/" + long.ID: true, all["B"].path: false} {
			if scrolls := strings.Contains(b.get(path).html, `class="long-value"`); scrolls != want {
				t.Errorf("a value of %s scrolls: %t", path, scrolls)
			}
		}
		b.get("/cases?definition=bills&where="+url.QueryEscape("extra.all(a, extra.all(b, a == b))")).
			is(http.StatusUnprocessableEntity, "has no sure answer in the case", "Write an expression")
	})
}
