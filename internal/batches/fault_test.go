package batches

import (
	"slices"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestEveryStatementOfApplyingABatchFails(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var faults storetest.Faults
		cfg.Intercept = faults.Intercept
		ctx, s, raw := t.Context(), open(t, cfg, nil), storetest.OpenRaw(t, cfg)
		batch := approved(ctx, s, 3)
		moved := must(s.Cases(ctx, admin, batch.ID, CaseFilter{})).Items[1].Case
		must(s.cases.Report(ctx, admin, moved, cases.Report{Reason: "Something else."}))
		restore, now := raw.Save(), time.Now()

		// work is the job on a server with nothing cached, and its next attempt if it fails.
		work := func() {
			fresh := newServer(s.store, func() time.Time { return now })
			if workToTheEnd(ctx, fresh, batch) != nil {
				if err := workToTheEnd(ctx, fresh, batch); err != nil {
					t.Fatalf("the job failed again: %v", err)
				}
			}
		}
		work()
		if b := must(s.Batch(ctx, admin, batch.ID)); b.Status != Done || b.Counts[Applied] != 2 || b.Counts[Stale] != 1 {
			t.Fatalf("with no fault the batch is %s with %v", b.Status, b.Counts)
		}
		want := raw.Tables()

		for trial := range faults.InTurn() {
			restore()
			trial.Run(work)
			for table, rows := range raw.Tables() {
				if !slices.Equal(rows, want[table]) {
					t.Fatalf("%v, and %s has\n%q\nin place of\n%q", trial, table, rows, want[table])
				}
			}
		}
	})
}
