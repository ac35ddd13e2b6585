package projection

import (
	"time"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/rules"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// nearFuture is how soon a job must be due to be queued at once and snooze.
// River moves scheduled jobs only every few seconds, which would make it late.
const nearFuture = 10 * time.Second

// WakeJob has a case fire its triggered rules and ring its timers. What is due
// is in the case's log, so a job that runs twice, late or for nothing does no harm.
type WakeJob struct {
	Case string    `json:"case"`
	Due  time.Time `json:"due,omitzero"`
}

// Kind names the job in the queue.
func (WakeJob) Kind() string { return "wake" }

// wake is when a case next has something to do by itself.
type wake struct {
	due    time.Time
	needed bool
}

func wakeOf(c *casefile.Case) wake {
	due, needed := rules.Of(c).NextWake()
	return wake{due, needed}
}

// scheduleWake queues a job for the case, unless it has one for the same time.
func scheduleWake(change *store.Change, d diff) {
	next := wakeOf(d.c)
	if !next.needed || (d.was.wake.needed && next.due.Equal(d.was.wake.due)) {
		return
	}
	job := store.Job{Args: WakeJob{d.c.ID, next.due}}
	if next.due.Sub(d.now.Time) > nearFuture {
		job.At = store.At(next.due)
	}
	change.Jobs = append(change.Jobs, job)
}
