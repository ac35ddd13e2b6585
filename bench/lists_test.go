package bench_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/servertest"
)

const desk = `{"key": "desk", "name": "Front desk",
	"fields": [{"key": "rare", "type": "boolean"}, {"key": "amount", "type": "decimal"}],
	"activities": [{"key": "check", "group": "clerks", "reads": []}, {"key": "audit", "group": "auditors", "reads": []}],
	"gateways": [{"key": "which", "type": "exclusive"}],
	"flows": [{"from": "start", "to": "which"}, {"from": "which", "to": "audit", "when": "rare"}, {"from": "which", "to": "check"},
		{"from": "check", "to": "end"}, {"from": "audit", "to": "end"}]}`

// office is a site with many cases. Half wait for a clerk and half are halted,
// in 20 groups. The newest ten wait for an auditor.
type office struct {
	admin, clerk, auditor servertest.Client
}

func fill(b *testing.B, s site, size int) office {
	s.Must(b, "POST /definitions", desk, nil)
	forEach(b, size, func(i int) error {
		var c struct{ ID string }
		rare := i >= size-10
		const start = `{"definition": "desk", "key": "K-%d", "fields": {"rare": %t, "amount": "%[1]d.50"}}`
		err := s.Call(b.Context(), "POST /cases", fmt.Sprintf(start, i, rare), &c)
		if err != nil || rare || i%2 == 0 {
			return err
		}
		report := fmt.Sprintf(`{"code": "net.%d", "reason": "The booking service timed out after %d ms."}`, i%40, 100_000+i)
		if err := s.Call(b.Context(), "POST /cases/"+c.ID+"/executions", `{"activity": "check"}`, nil); err != nil {
			return err
		}
		return s.Call(b.Context(), "POST /cases/"+c.ID+"/executions/1/abort", report, nil)
	})
	began := time.Now()
	for isIndexed := false; !isIndexed; {
		var page struct{ Searched any }
		s.Must(b, amountWhere("/cases", "amount < 0"), "", &page)
		isIndexed = page.Searched == nil
	}
	b.Logf("the first search among %d cases: %.1f s", size, time.Since(began).Seconds())
	if s.postgres != nil {
		s.postgres.Client(b, "psql", "-c", "VACUUM ANALYZE") // as autovacuum does within a minute
	}
	worker := func(group string) servertest.Client {
		return servertest.Client{URL: s.URL, Token: s.program.Run(b, "token", "create", group, "--role", "worker", "--group", group)}
	}
	return office{s.Client, worker("clerks"), worker("auditors")}
}

func amountWhere(list, where string) string {
	return "GET " + list + "?definition=desk&where=" + url.QueryEscape(where)
}

// BenchmarkLists takes turns at the lists of a server with 10,000 cases and one with 100,000.
func BenchmarkLists(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, open func() site) {
		small, large := fill(b, open(), 10_000), fill(b, open(), 100_000)
		for _, list := range []struct {
			name, request string
			small, large  servertest.Client
		}{
			{"inbox", "GET /incidents/groups", small.admin, large.admin},
			{"worklist", "GET /tasks?status=ready", small.clerk, large.clerk},
			{"worklist-rare", "GET /tasks?status=ready", small.auditor, large.auditor},
			{"search-key", "GET /incidents/groups?q=K-4711", small.admin, large.admin},
			{"search-common", "GET /incidents/groups?q=booking+timed", small.admin, large.admin},
			{"case-by-key", "GET /cases?key=K-4711", small.admin, large.admin},
			{"where-equal", amountWhere("/cases", "amount == 4711.5"), small.admin, large.admin},
			{"where-range", amountWhere("/cases", "amount >= 100 && amount < 150"), small.admin, large.admin},
			{"where-incidents", amountWhere("/incidents", "amount == 4711.5") + "&status=open", small.admin, large.admin},
		} {
			fetch := func(c servertest.Client) func() {
				return func() {
					var page struct{ Items []json.RawMessage }
					if c.Must(b, list.request, "", &page); len(page.Items) == 0 {
						b.Fatalf("%s is empty", list.name)
					}
				}
			}
			took := milliseconds(51, fetch(list.small), fetch(list.large))
			b.ReportMetric(took[1]/took[0], "ratio-"+list.name)
			b.ReportMetric(took[1], "ms-"+list.name)
		}
	})
}
