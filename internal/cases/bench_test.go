package cases_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

var admin = accounts.Actor{ID: "user:admin", Name: "admin", Role: accounts.Admin}

// BenchmarkCommitsWithRules takes turns at durable commits with no rules and
// with 20, so that both meet the same disk. Every commit triggers all 20, and none fires.
func BenchmarkCommitsWithRules(b *testing.B) {
	const loop = `{key: r%d, fields: [{key: n, type: integer}], activities: [{key: a, reads: [n], writes: [n]}], gateways: [{key: g, type: exclusive}],
		flows: [{from: start, to: a}, {from: a, to: g}, {from: g, to: a, when: n >= 0}, {from: g, to: end}], rules: [%s]}`
	s := app.New(storetest.Open(b, store.Config{DataDir: b.TempDir()}), app.Config{})
	check := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	var ids [2]string
	for i, count := range []int{0, 20} {
		var rules []string
		for r := range count {
			rules = append(rules, fmt.Sprintf("{key: r%d, trigger: %s, when: n < old.n - %d, do: [{notify: operator}]}", r, []string{"{modified: n}", "{committed: a}"}[r%2], r))
		}
		def, err := s.Definitions.Define(b.Context(), admin, fmt.Appendf(nil, loop, count, strings.Join(rules, ", ")))
		check(err)
		c, err := s.Cases.StartCase(b.Context(), admin, cases.NewCase{Definition: def.Key})
		check(err)
		ids[i] = c.ID
	}
	var spent [2]time.Duration
	for n := 0; b.Loop(); n++ {
		for i, id := range ids {
			e, err := s.Cases.Start(b.Context(), admin, id, "a")
			check(err)
			began := time.Now()
			_, err = s.Cases.Commit(b.Context(), admin, id, e.ID, casefile.Input{"n": fmt.Append(nil, n)})
			spent[i] += time.Since(began)
			check(err)
		}
	}
	b.ReportMetric(float64(b.N)/spent[0].Seconds(), "commits/s-no-rules")
	b.ReportMetric(float64(b.N)/spent[1].Seconds(), "commits/s-20-rules")
	b.ReportMetric(spent[0].Seconds()/spent[1].Seconds(), "ratio")
}
