package batches

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// weighed starts n cases with a weight of 1.
func weighed(ctx context.Context, s server, n int) (ids []string) {
	must(s.definitions.Define(ctx, admin, []byte(weighing)))
	for range n {
		start := cases.NewCase{Definition: "weighing", Fields: casefile.Input{"weight": []byte("1")}}
		ids = append(ids, must(s.cases.StartCase(ctx, admin, start)).ID)
	}
	return ids
}

// heavier still matches a case that it has corrected, so a second application would show.
func heavier(where string) BatchRequest {
	return BatchRequest{
		Cases:  &CaseSelection{Definition: "weighing", Where: where, Reason: "The scale was off."},
		Remedy: recovery.Correct, Set: map[string]string{"weight": "weight + 1"},
	}
}

// weights counts the cases with each weight.
func weights(ctx context.Context, s server, ids []string) string {
	counts := map[string]int{}
	for _, id := range ids {
		counts[must(s.log.Copy(ctx, id)).Run.Document().Whole()["weight"].String()]++
	}
	return fmt.Sprint(counts)
}

func previewToTheEnd(ctx context.Context, s server, batch Batch, attempt int) error {
	for {
		err := s.workOnPreview(ctx, &river.Job[previewing]{JobRow: &rivertype.JobRow{Attempt: attempt}, Args: previewing{batch.ID}})
		if _, snoozed := errors.AsType[*rivertype.JobSnoozeError](err); !snoozed {
			return err
		}
	}
}

// dyingAfter returns a server whose context ends once it has read its clock so often.
func dyingAfter(t *testing.T, cfg store.Config, ticks int) (context.Context, server) {
	ctx, kill := context.WithCancel(t.Context())
	t.Cleanup(kill)
	return ctx, open(t, cfg, func() time.Time {
		if ticks--; ticks == 0 {
			kill()
		}
		return time.Now()
	})
}

func onTwoReplicas(t *testing.T, cfg store.Config, work func(server) error) {
	var replicas sync.WaitGroup
	for _, replica := range []server{open(t, cfg, nil), open(t, cfg, nil)} {
		replicas.Go(func() {
			if err := work(replica); err != nil {
				t.Error(err)
			}
		})
	}
	replicas.Wait()
}

func TestAPreviewSurvivesARestartAndASecondReplica(t *testing.T) {
	const n = 2*candidatesPerPart + 10
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		s.Limits.AtOnce = 5
		ids := weighed(ctx, s, n)
		batch := must(s.Propose(ctx, admin, heavier("weight > 0")))

		dying, doomed := dyingAfter(t, cfg, candidatesPerPart+50)
		err := previewToTheEnd(dying, doomed, batch, 1)
		if b := must(s.Batch(ctx, admin, batch.ID)); err == nil || b.Status != Previewing || b.Progress.Examined < candidatesPerPart {
			t.Fatalf("after the crash the batch is %s with %+v: %v", b.Status, b.Progress, err)
		}
		onTwoReplicas(t, cfg, func(replica server) error { return previewToTheEnd(ctx, replica, batch, 1) })
		if b := must(s.Approve(ctx, admin, batch.ID, "")); b.Total != n {
			t.Fatalf("the preview has %d cases", b.Total)
		}
		onTwoReplicas(t, cfg, func(replica server) error { return workToTheEnd(ctx, replica, batch) })
		if got := weights(ctx, s, ids); got != fmt.Sprintf("map[2:%d]", n) {
			t.Errorf("the weights are %s", got)
		}
	})
}

func TestABatchIsStoppedHalfWayAndPreviewedAgain(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		ids := weighed(ctx, s, 6)
		batch := must(s.Propose(ctx, admin, heavier("")))
		must(s.Exclude(ctx, admin, batch.ID, ids[5:]))
		must(s.Approve(ctx, admin, batch.ID, ""))

		// It is stopped while a case is being decided, once two have been applied.
		worker := open(t, cfg, func() time.Time {
			if must(s.Batch(ctx, admin, batch.ID)).Counts[Applied] == 2 {
				must(s.Stop(ctx, admin, batch.ID))
			}
			return time.Now()
		})
		if err := workToTheEnd(ctx, worker, batch); err != nil {
			t.Fatal(err)
		}
		if got := weights(ctx, s, ids); got != "map[1:4 2:2]" {
			t.Fatalf("after the stop the weights are %s", got)
		}

		again := must(s.Approve(ctx, admin, must(s.ProposeAgain(ctx, admin, batch.ID)).ID, ""))
		if err := workToTheEnd(ctx, s, again); err != nil {
			t.Fatal(err)
		}
		if got := weights(ctx, s, ids); got != "map[1:1 2:5]" {
			t.Errorf("in the end the weights are %s", got)
		}
		if b := must(s.ProposeAgain(ctx, admin, batch.ID)); b.Counts[Unchanged] != 5 || b.Counts[Excluded] != 1 {
			t.Errorf("a third preview has %v", b.Counts)
		}
	})
}

func TestTheLimitOfABatch(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		s.Limits.AtOnce, s.Limits.Cases = 1, 2
		weighed(ctx, s, 3)
		if _, err := s.Propose(ctx, admin, heavier("")); !problem.Is(err, problem.LimitExceeded) {
			t.Errorf("with no condition: %v", err)
		}
		batch := must(s.Propose(ctx, admin, heavier("weight + 1 == 2")))
		err := previewToTheEnd(ctx, s, batch, 1)
		if b := must(s.Batch(ctx, admin, batch.ID)); err != nil || b.Status != Rejected || b.Note != s.errTooMany().Error() {
			t.Errorf("the batch is %s, with the note %q: %v", b.Status, b.Note, err)
		}
	})
}

func TestADamagedCaseDoesNotHoldUpAPreviewForEver(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		s.Limits.AtOnce, s.logger = 1, slog.New(slog.DiscardHandler)
		ids := weighed(ctx, s, 3)
		batch := must(s.Propose(ctx, admin, heavier("")))
		storetest.OpenRaw(t, cfg).Exec("UPDATE events SET fact = '{' WHERE case_id = '" + ids[1] + "'")
		if previewToTheEnd(ctx, s, batch, 1) == nil {
			t.Error("the first attempt did not fail")
		}
		err := previewToTheEnd(ctx, s, batch, patience)
		if b := must(s.Batch(ctx, admin, batch.ID)); err != nil || b.Status != Proposed || b.Counts[Failed] != 1 || b.Counts[Ready] != 2 {
			t.Errorf("the batch is %s with %v: %v", b.Status, b.Counts, err)
		}
	})
}

func TestSetSeesEachPassOfALoop(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		ctx, s := t.Context(), open(t, cfg, nil)
		request := approved(ctx, s, 1).BatchRequest
		request.Remedy, request.Set = recovery.Correct, map[string]string{"weight": "weight * 10"}
		batch := must(s.Approve(ctx, admin, must(s.Propose(ctx, admin, request)).ID, ""))
		if err := workToTheEnd(ctx, s, batch); err != nil {
			t.Fatal(err)
		}
		passes := must(s.log.Copy(ctx, must(s.Cases(ctx, admin, batch.ID, CaseFilter{})).Items[0].Case)).Standing("weigh")
		if got := fmt.Sprint(passes[0].Result()["weight"], passes[1].Result()["weight"]); got != "10 20" {
			t.Errorf("the weights are %s", got)
		}
	})
}
