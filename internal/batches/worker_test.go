package batches

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/definitions"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/internal/where"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// No pass of this loop depends on the one before.
const weighing = `
key: weighing
fields: [{key: weight, type: integer}, {key: more, type: boolean}]
activities: [{key: weigh, reads: [], writes: [weight]}, {key: ask, reads: [], writes: [more]}]
gateways: [{key: again, type: exclusive}]
flows: [{from: start, to: weigh}, {from: weigh, to: ask}, {from: ask, to: again}, {from: again, to: weigh, when: more}, {from: again, to: end}]`

var admin = accounts.Actor{Name: "admin", Role: accounts.Admin}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// approved returns a batch that recalls both weighings of each of n completed cases.
func approved(ctx context.Context, s server, n int) Batch {
	must(s.definitions.Define(ctx, admin, []byte(weighing)))
	for range n {
		id := must(s.cases.StartCase(ctx, admin, cases.NewCase{Definition: "weighing"})).ID
		for _, step := range [][3]string{{"weigh", "weight", "1"}, {"ask", "more", "true"}, {"weigh", "weight", "2"}, {"ask", "more", "false"}} {
			must(s.cases.Commit(ctx, admin, id, must(s.cases.Start(ctx, admin, id, step[0])).ID, casefile.Input{step[1]: []byte(step[2])}))
		}
	}
	batch := must(s.Propose(ctx, admin, BatchRequest{Remedy: recovery.Rollback, Committed: &CommitSelection{
		Definition: "weighing", Activity: "weigh", From: time.Now().Add(-time.Hour), Until: time.Now().Add(time.Hour), Reason: "The scale was off.",
	}}))
	return must(s.Approve(ctx, admin, batch.ID, ""))
}

// server is a service with the others that a test needs to give it cases.
type server struct {
	*Service
	cases       *cases.Service
	definitions *definitions.Service
}

func newServer(db *store.Store, now func() time.Time) server {
	catalog := definitions.NewCatalog(db)
	log := caselog.New(db, caselog.Config{Process: catalog.ProcessAt, Notices: cases.Notices, Now: now})
	finder := where.New(db, catalog, log)
	return server{New(db, log, finder), cases.New(db, catalog, log, finder), definitions.New(db, catalog, log)}
}

func open(t *testing.T, cfg store.Config, now func() time.Time) server {
	return newServer(storetest.Open(t, cfg), now)
}

func workToTheEnd(ctx context.Context, s server, batch Batch) error {
	for {
		err := s.work(ctx, &river.Job[application]{JobRow: &rivertype.JobRow{Attempt: 1}, Args: application{batch.ID}})
		if _, snoozed := errors.AsType[*rivertype.JobSnoozeError](err); !snoozed {
			return err
		}
	}
}

func TestARestartAndTwoReplicasApplyEachCaseOnce(t *testing.T) {
	const n = 12
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		batch := approved(ctx, s, n)

		// The first server dies in the middle of a case's command.
		dying, kill := context.WithCancel(ctx)
		defer kill()
		ticks := 0
		doomed := open(t, cfg, func() time.Time {
			if ticks++; ticks == 8 {
				kill()
			}
			return time.Now()
		})
		err := workToTheEnd(dying, doomed, batch)
		if b := must(s.Batch(ctx, admin, batch.ID)); err == nil || b.Status != Running || b.Counts[Applied] == 0 {
			t.Fatalf("after the crash the batch is %s with %v: %v", b.Status, b.Counts, err)
		}

		var replicas sync.WaitGroup
		for _, replica := range []server{open(t, cfg, nil), open(t, cfg, nil)} {
			replicas.Go(func() {
				if err := workToTheEnd(ctx, replica, batch); err != nil {
					t.Error(err)
				}
			})
		}
		replicas.Wait()

		if b := must(s.Batch(ctx, admin, batch.ID)); b.Status != Done || b.Counts[Applied] != n {
			t.Errorf("the batch is %s with %v", b.Status, b.Counts)
		}
		for _, item := range must(s.Cases(ctx, admin, batch.ID, CaseFilter{})).Items {
			c := must(s.log.Copy(ctx, item.Case))
			got := fmt.Sprintf("%d incidents, %d open, %d plans, %d weighings, %d questions",
				len(c.Incidents.All), len(c.Incidents.Open), len(c.Plans.All), len(c.Standing("weigh")), len(c.Standing("ask")))
			if got != "2 incidents, 0 open, 2 plans, 0 weighings, 2 questions" {
				t.Errorf("a case has %s", got)
			}
		}
		must(s.log.Verify(ctx, func(id, what string) { t.Errorf("case %s: %s", id, what) }))
	})
}

func TestAPlanThatDiffersFromItsPreviewIsNotApplied(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		batch := approved(ctx, s, 1)
		item := must(s.store.Batches.Cases(ctx, batch.ID, "", 0, 1))[0]
		item.Digest = "of another release"
		if err := s.apply(ctx, batch, formulas{}, item); err != nil {
			t.Fatal(err)
		}
		if c := must(s.cases.Case(ctx, admin, item.CaseID)); c.Status != casefile.Completed || must(s.Batch(ctx, admin, batch.ID)).Counts[Stale] != 1 {
			t.Errorf("the case is %s", c.Status)
		}
	})
}

func TestABatchThatIsMadeAgainRecordsWhoGaveItsValues(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		request := approved(ctx, s, 1).BatchRequest
		request.Remedy, request.Fields = recovery.Correct, casefile.Input{"weight": []byte("3")}
		first := must(s.Propose(ctx, accounts.Actor{Name: "ann", Role: accounts.Operator}, request))
		must(s.Reject(ctx, admin, first.ID, ""))
		again := must(s.Approve(ctx, admin, must(s.ProposeAgain(ctx, admin, first.ID)).ID, ""))
		if err := workToTheEnd(ctx, s, again); err != nil {
			t.Fatal(err)
		}
		id := must(s.Cases(ctx, admin, again.ID, CaseFilter{})).Items[0].Case
		plan := must(s.cases.Plan(ctx, admin, id, 1))
		if givers := plan.Givers.People(); plan.ProposedBy != "admin" || len(givers) != 1 || givers[0] != "ann" {
			t.Errorf("%s proposed the values of %q, want admin and those of ann", plan.ProposedBy, givers)
		}
	})
}
