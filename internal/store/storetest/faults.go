package storetest

import (
	"fmt"
	"iter"
	"sync"
)

// Fault is a way in which talking to a database goes wrong.
type Fault string

// The faults.
const (
	NoFault       Fault = ""
	FailedQuery   Fault = "a statement failed"
	FailedCommit  Fault = "a commit failed"
	LostCommitAck Fault = "a commit took effect, and its reply was lost"
)

// Faults makes one statement fail at a time. Give its Intercept to the store's Config.
type Faults struct {
	mu     sync.Mutex
	armed  trap
	struck Fault
}

// trap says which statement is to fail. The zero trap lets all pass.
type trap struct {
	// countdown is the statements until the one that fails, or 0.
	countdown int
	// atCommit has the next commit fail, whatever the countdown.
	atCommit bool
	// loseAck has a commit take effect before it fails.
	loseAck bool
}

// FailNth fails the nth statement from now, or the next commit if that comes first.
func (f *Faults) FailNth(n int) { f.arm(trap{countdown: n, atCommit: true}) }

// LoseNextAck lets the next commit take effect, and reports that it failed.
func (f *Faults) LoseNextAck() { f.arm(trap{atCommit: true, loseAck: true}) }

// Disarm returns the fault that has struck since it was armed, and lets no other strike.
func (f *Faults) Disarm() Fault { return f.arm(trap{}) }

func (f *Faults) arm(t trap) (struck Fault) {
	f.mu.Lock()
	defer f.mu.Unlock()
	struck, f.struck, f.armed = f.struck, NoFault, t
	return struck
}

// next returns the fault of the statement that is about to run.
func (f *Faults) next(isCommit bool) Fault {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch due := f.armed.countdown == 1 || (isCommit && f.armed.atCommit); {
	case !due:
		f.armed.countdown = max(0, f.armed.countdown-1)
		return NoFault
	case !isCommit:
		f.struck = FailedQuery
	case f.armed.loseAck:
		f.struck = LostCommitAck
	default:
		f.struck = FailedCommit
	}
	f.armed = trap{}
	return f.struck
}

// InTurn yields a trial in which a command's first statement fails, then one for
// its second, and so on through all its transactions. Each commit gets two: it
// fails, and then its reply is lost. In the last trial nothing fails.
func (f *Faults) InTurn() iter.Seq[*Trial] {
	return func(yield func(*Trial) bool) {
		for next := (trap{countdown: 1}); ; {
			trial := &Trial{faults: f, trap: next}
			if !yield(trial) || trial.Fault == NoFault {
				return
			}
			if next.loseAck = trial.Fault == FailedCommit; !next.loseAck {
				next.countdown++
			}
		}
	}
}

// Trial is one run of a command, with one of its statements failing.
type Trial struct {
	// Fault is what struck during [Trial.Run].
	Fault Fault

	faults *Faults
	trap   trap
}

// Run calls command, and counts statements only while it does.
func (t *Trial) Run(command func()) {
	t.faults.arm(t.trap)
	defer func() { t.Fault = t.faults.Disarm() }()
	command()
}

func (t *Trial) String() string {
	if t.Fault == NoFault {
		return "nothing failed"
	}
	return fmt.Sprintf("%s (number %d)", t.Fault, t.trap.countdown)
}
