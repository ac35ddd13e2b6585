package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/riverqueue/river"
)

// QueueSource names queues that should be worked now.
type QueueSource func(context.Context) ([]string, error)

// AddQueues has the runner work the source's queues beside the default one. It
// asks several times a second. Each queue has workers of its own, so jobs that
// are slow in one never delay another.
func (r *Runner) AddQueues(source QueueSource) { r.sources = append(r.sources, source) }

// follow keeps River's queues equal to the sources' until ctx ends.
func (r *Runner) follow(ctx context.Context, queues *river.QueueBundle) {
	worked := map[string]bool{}
	failing := false
	for ticks := time.Tick(pollInterval); ctx.Err() == nil; {
		err := r.adjust(ctx, queues, worked)
		if err != nil && !failing && ctx.Err() == nil {
			r.log.WarnContext(ctx, "job queues not brought up to date", "error", err)
		}
		failing = err != nil
		select {
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

// adjust adds and removes queues. worked has every queue that River holds: true if it is known to run.
func (r *Runner) adjust(ctx context.Context, queues *river.QueueBundle, worked map[string]bool) (err error) {
	var wanted []string
	for _, source := range r.sources {
		names, err := source(ctx)
		if err != nil {
			return err
		}
		wanted = append(wanted, names...)
	}
	for name, runs := range worked {
		if runs && slices.Contains(wanted, name) {
			continue
		}
		worked[name] = false
		if removed(ctx, queues, name) {
			delete(worked, name)
		}
	}
	for _, name := range wanted {
		if _, held := worked[name]; !held {
			// River keeps a queue that failed to start, so the next round removes it and tries again.
			fault := queues.Add(name, river.QueueConfig{MaxWorkers: workersPerQueue})
			worked[name], err = fault == nil, errors.Join(err, fault)
		}
	}
	return err
}

// removed stops a queue. It does not wait long for running jobs, since no queue can be added meanwhile.
func removed(ctx context.Context, queues *river.QueueBundle, name string) bool {
	ctx, cancel := context.WithTimeout(ctx, pollInterval)
	defer cancel()
	err := queues.Remove(ctx, name)
	_, unknown := errors.AsType[*river.QueueNotFoundError](err)
	return err == nil || unknown
}
