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
	"github.com/backstitch-bpm/backstitch/recovery"
)

var batchLink = regexp.MustCompile(`href="(/batches/new[^"]+)"`)

// failedQuote starts a loan, which must be defined, and fails its first task.
func (s *site) failedQuote(key, code, reason string) run {
	c, err := s.Cases.StartCase(s.t.Context(), boss, cases.NewCase{Definition: "loan", Key: key})
	s.check(err)
	r := run{s, c.ID, "/cases/" + c.ID}
	_, err = s.Cases.Abort(s.t.Context(), boss, r.id, r.start("quote"), cases.Failure{Report: cases.Report{Code: code, Reason: reason}})
	s.check(err)
	return r
}

// batchOffered returns the link of the inbox's first group.
func (b *browser) batchOffered(query string) string {
	b.t.Helper()
	link := batchLink.FindStringSubmatch(b.get("/incidents?" + query).html)
	if link == nil {
		b.t.Fatalf("%q offers no batch", query)
	}
	return html.UnescapeString(link[1])
}

// previewRetry sends the form at link, and returns the batch's page.
func (b *browser) previewRetry(link string) page {
	form := url.Values{"remedy": {"retry"}}
	for _, input := range hiddenInput.FindAllStringSubmatch(b.get(link).html, -1) {
		form.Add(input[1], html.UnescapeString(input[2]))
	}
	return b.get(b.send(http.MethodPost, "/batches/new", form).Header.Get("Location"))
}

func TestABatchFromTheInboxCoversWhatWasShown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineFile("testdata/loan.yaml")
		all := map[string]run{
			"A": s.failedQuote("A", "net", "Paris timed out."),
			"B": s.failedQuote("B", "net", "London timed out."),
			"C": s.failedQuote("C", "net.dns", "Paris is unknown."),
			"D": s.failedQuote("D", "", "Berlin is closed."),
		}
		b, links := s.signedIn(accounts.Operator), map[string]string{}
		wanted := map[string]string{"": "AB", "q=paris+timed": "A", "q=LOND+out": "B", "key=B": "B", "q=closed&within=1h": "D"}
		for query := range wanted {
			links[query] = b.batchOffered(query)
		}
		all["E"] = s.failedQuote("E", "net", "Paris and London timed out.")

		for query, want := range wanted {
			batch := b.previewRetry(links[query])
			for key, r := range all {
				if covered := strings.Contains(batch.html, r.path); covered != strings.Contains(want, key) {
					t.Errorf("the batch from %q covers case %s: %t", query, key, covered)
				}
			}
		}
		b.get(links["q=LOND+out"]).is(http.StatusOK, "at “Quote a rate” with the code net that match “out lond…”, opened up to")
		b.get("/batches/new?exact=true&definition=loan&words=-").is(http.StatusOK, "each with a letter or a digit")
	})
}

func TestAWholeWordOfASearchStaysWholeInItsBatch(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.defineFile("testdata/loan.yaml")
		s.failedQuote("X10", "net", "Down.")
		shown, b := s.failedQuote("X1", "net", "Down."), s.signedIn(accounts.Operator)
		link := b.batchOffered("q=X1")
		shown.apply(1, cases.PlanRequest{Remedy: recovery.Retry})
		b.get(link).is(http.StatusOK, "<strong>0 cases</strong>")
	})
}

func TestNoBatchIsOfferedForMoreThanASearchCounts(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		r, b := s.begin(s.defineFile("testdata/loan.yaml"), `{}`), s.signedIn(accounts.Operator)
		for range 1001 {
			r.report()
		}
		b.batchOffered("")
		inbox := b.get("/incidents?q=wrong")
		inbox.is(http.StatusOK, "No batch is offered")
		inbox.lacks("Recover as a batch")
	})
}
