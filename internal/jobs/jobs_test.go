package jobs_test

import (
	"bytes"
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/riverqueue/river"

	"github.com/backstitch-bpm/backstitch/internal/jobs"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

type echo struct{ Text string }

func (echo) Kind() string { return "echo" }

func TestJobsRunWhenDueAndDrainAndLogNoValues(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s := storetest.Open(t, cfg)
		err := s.Log.Append(t.Context(), store.Change{Jobs: []store.Job{
			{Args: echo{"later"}, At: store.At(time.Now().Add(time.Hour))}, {Args: echo{"hunter2"}},
		}})
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithTimeout(t.Context(), 10*time.Second)
		defer stop()
		var log bytes.Buffer
		runner := jobs.New(s, slog.New(slog.NewTextHandler(&log, nil)))
		jobs.Add(runner, func(jobCtx context.Context, job *river.Job[echo]) error {
			stop()
			if jobCtx.Err() != nil || job.Args.Text == "later" {
				t.Errorf("%s ran, with %v", job.Args.Text, jobCtx.Err())
			}
			panic(job.Args.Text)
		})
		if err := runner.Start(ctx); err != nil {
			t.Fatal(err)
		}
		runner.Wait()
		if got := log.String(); !strings.Contains(got, "panic with a string") || strings.Contains(got, "hunter2") {
			t.Errorf("logged %s", got)
		}
	})
}
