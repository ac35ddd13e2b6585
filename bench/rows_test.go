package bench_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const invoice = `{key: invoice,
	fields: [
		{key: lines, type: table, row_key: line, columns: [{key: line, type: integer}, {key: qty, type: integer},
			{key: price, type: decimal}, {key: amount, type: decimal, formula: qty * price}, {key: po, type: text}]},
		{key: total, type: decimal, formula: 'sum(lines.map(l, l.amount))'}],
	listed: [total],
	activities: [
		{key: capture, reads: [], writes: [lines.line, lines.qty, lines.price]},
		{key: order, for_each: lines, reads: [lines.amount], writes: [lines.po], effect: compensable},
		{key: post, reads: [total], writes: []}]}`

// rowsCost is what one invoice takes.
type rowsCost struct {
	work, recovery time.Duration
	bytes          int64
}

// BenchmarkRows compares an invoice of 10,000 lines with one of 1,000, each on a store of its own. One client
// captures it and orders each line. One line's quantity is then corrected, and that line is ordered again.
func BenchmarkRows(b *testing.B) {
	onEachDatabase(b, func(b *testing.B, open func() site) {
		short, long := costOfRows(b, open(), 1_000), costOfRows(b, open(), 10_000)
		for name, both := range map[string][2]float64{
			"s-work":     {short.work.Seconds(), long.work.Seconds()},
			"s-recovery": {short.recovery.Seconds(), long.recovery.Seconds()},
			"MB":         {float64(short.bytes) / 1e6, float64(long.bytes) / 1e6},
		} {
			b.ReportMetric(both[0], name+"-1000")
			b.ReportMetric(both[1], name+"-10000")
			b.ReportMetric(both[1]/both[0], name+"-ratio")
		}
	})
}

func costOfRows(b *testing.B, s site, rows int) (cost rowsCost) {
	s.Prefer = "return=minimal"
	s.Must(b, "POST /definitions", strings.ReplaceAll(invoice, "\t", " "), nil)
	var c struct{ ID string }
	s.Must(b, "POST /cases", `{"definition": "invoice"}`, &c)
	post := func(path, body string, out any) { s.Must(b, "POST /cases/"+c.ID+path, body, out) }
	run := func(start, outputs string) {
		var e struct{ ID int }
		post("/executions", start, &e)
		post(fmt.Sprintf("/executions/%d/commit", e.ID), `{"outputs": {"lines": [`+outputs+`]}}`, nil)
	}
	order := func(line int) {
		run(fmt.Sprintf(`{"activity": "order", "item": %d}`, line), fmt.Sprintf(`{"line": %d, "po": "PO-%[1]d"}`, line))
	}
	lines := make([]string, rows)
	for i := range lines {
		lines[i] = fmt.Sprintf(`{"line": %d, "qty": 2, "price": "9.95"}`, i+1)
	}

	began := time.Now()
	run(`{"activity": "capture"}`, strings.Join(lines, ","))
	for line := range rows {
		order(line + 1)
	}
	cost.work = time.Since(began)

	began = time.Now()
	var plan struct{ Undo []struct{} }
	post("/incidents", `{"reason": "A typo.", "suspects": ["lines[7].qty"]}`, nil)
	post("/incidents/1/plans", `{"remedy": "correct", "undo": "if_changed", "fields": {"lines[7].qty": 3}}`, &plan)
	if len(plan.Undo) != 1 {
		b.Fatalf("the plan undoes %d executions", len(plan.Undo))
	}
	post("/plans/1/approve", "", nil)
	post("/executions/8/compensation", `{"result": "done"}`, nil)
	order(7)
	cost.recovery = time.Since(began)
	cost.bytes = exportedBytes(b, s)
	return cost
}

// exportedBytes counts all the store's rows as text, which does not depend on how full its pages are.
func exportedBytes(b *testing.B, s site) int64 {
	name := filepath.Join(b.TempDir(), "export.jsonl.gz")
	s.program.Run(b, "export", name)
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	size, err := io.Copy(io.Discard, text)
	if err != nil {
		b.Fatal(err)
	}
	return size
}
