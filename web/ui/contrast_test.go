package ui_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/cases"
)

const postings = `{key: postings, activities: [{key: post, reads: [currency, amount, due, iban, order], writes: []}],
	fields: [{key: currency, label: Currency, type: text}, {key: amount, label: Amount, type: integer}, {key: due, label: Due, type: date},
		{key: iban, label: IBAN, type: text}, {key: order, label: Order, type: json}],
	flows: [{from: start, to: post}, {from: post, to: end}]}`

// postInTurns has ten postings fail with a code and, between them, nine succeed. Each %d in their fields is a digit that varies.
func (s *site) postInTurns(code, failing, succeeding string) (last run) {
	for n := range 19 {
		digit := fmt.Sprint(1 + n%3)
		if n%2 == 1 {
			s.begin("postings", strings.ReplaceAll(succeeding, "%d", digit)).do("post", `{}`)
			continue
		}
		last = s.begin("postings", strings.ReplaceAll(failing, "%d", digit))
		_, err := s.Cases.Abort(s.t.Context(), boss, last.id, last.start("post"), cases.Failure{Report: cases.Report{Code: code, Reason: "No."}})
		s.check(err)
	}
	return last
}

const contrastOfPostings = "/incidents/contrast?activity=post&definition=postings&code="

func TestWhatTheFailuresHaveInCommonIsSaidInWords(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.define([]byte(postings))
		b := s.signedIn(accounts.Viewer)
		for code, c := range map[string]struct{ failing, succeeding, want string }{
			"value": {markedJSON(`{"currency": "¤"}`), `{"currency": "EUR"}`, "Currency “&#39;&#34;&gt;&lt;x-tag&gt;”"},
			"part":  {markedJSON(`{"order": {"¤": 7}}`), markedJSON(`{"order": {"¤": 8}}`), "Order › &#39;&#34;&gt;&lt;x-tag&gt; 7"},
			"more":  {`{"amount": 90%d}`, `{"amount": %d}`, "Amount 901 or more"},
			"early": {`{"due": "2027-01-0%d"}`, `{"due": "2027-02-0%d"}`, "Due 3 Jan 2027 or earlier"},
			"empty": {`{}`, `{"iban": "DE%d"}`, "no IBAN"},
		} {
			s.postInTurns(code, c.failing, c.succeeding)
			p := b.get(contrastOfPostings + code)
			p.is(http.StatusOK, `All 10 that failed have <strong class="typed">`+c.want+`</strong>; none of the 9 that succeeded do.`)
			p.keepsMarkupAsText()
		}
		s.postInTurns("noise", `{"amount": %d}`, `{"amount": %d}`)
		b.get(contrastOfPostings+"noise").is(http.StatusOK, "Nothing clearly sets these failures apart from the 9 that succeeded meanwhile.")
		b.get(contrastOfPostings+"unheard").is(http.StatusOK, "Too few cases")
	})
}

func TestOnlyAWholeGroupLinksToItsContrast(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.define([]byte(postings))
		last, b := s.postInTurns("rejected", `{"currency": "CHF"}`, `{"currency": "EUR"}`), s.signedIn(accounts.Viewer)
		const link = `href="/incidents/contrast?activity=post&amp;code=rejected&amp;definition=postings"`
		for _, path := range []string{"/incidents", "/incidents?code=rejected", last.path + "/incidents/1"} {
			p := b.get(path)
			p.is(http.StatusOK, link)
			p.lacks("that failed") // which the page would have had to wait for
		}
		b.get("/incidents?within=1h").lacks(link)
		b.get("/incidents?q=no").lacks(link)
	})
}

func TestAnOperatorCanMakeADifferenceABatch(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define([]byte(postings))
		s.postInTurns("rejected", `{"currency": "C&H\"F"}`, `{"currency": "EUR"}`)
		s.signedIn(accounts.Viewer).get(contrastOfPostings + "rejected").lacks("/batches/new")

		link := s.signedIn(accounts.Operator).get(contrastOfPostings + "rejected").find(batchLink.String())
		want := url.Values{
			"definition": {"postings"}, "activity": {"post"}, "code": {"rejected"}, "exact": {"true"}, "where": {`currency == "C&H\"F"`},
		}
		if html.UnescapeString(link) != "/batches/new?"+want.Encode() {
			t.Errorf("the link is %s", link)
		}
	})
}
