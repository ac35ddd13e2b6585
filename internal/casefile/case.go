// Package casefile is one case: its events, the state that they fold to, and
// the commands that decide which events come next.
//
// A command first checks, then emits. If it refuses it has emitted nothing. An
// emitted event is folded in at once, by the same code that loads a stored
// log, so a case in memory and the same case loaded again cannot differ.
//
// The package does no I/O. Package cases stores what it emits.
package casefile

import (
	"slices"
	"time"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Status sums up a case.
type Status string

// The statuses.
const (
	Active       Status = "active"
	Halted       Status = "halted"
	Compensating Status = "compensating"
	Resuming     Status = "resuming"
	Completed    Status = "completed"
	Cancelled    Status = "cancelled"
)

// Driver says who decides what runs next.
type Driver string

// The drivers.
const (
	Server Driver = "server"
	Engine Driver = "engine"
)

// Identity is what never changes about a case.
type Identity struct {
	Key               string `json:"key,omitempty"`
	Definition        string `json:"definition"`
	DefinitionVersion int    `json:"definition_version"`
	Driver            Driver `json:"driver"`
}

// Case is the state of one case. It is not safe for concurrent use, and only
// its commands and [Case.Fold] may change it.
type Case struct {
	ID string
	Identity
	Process   *process.Process
	Run       *process.Run
	StartedAt time.Time
	// ErasedAt is zero while the case has its values and notes.
	ErasedAt time.Time

	// Each of these is numbered from 1, in order.
	Executions []*Execution
	Incidents  []*Incident
	Plans      []*Plan
	Versions   []Version
	History    versioning.History

	// Open are the incidents that halt the case.
	Open []*Incident
	// Watched are the resolved ones whose outcome is not yet known.
	Watched []*Incident
	// Queue are the executions that are yet to be compensated. Only the first is due.
	Queue []*Execution

	completed, cancelled bool
	// finishing says that its engine is done, and only a provisional value keeps it from completing.
	finishing bool
	// finishedAfter is how many executions there were when its engine was last done. They hold no resources.
	finishedAfter int
	// free are the units of shared resources, as the current command was told.
	free map[string]int
	// vacant are the executions that were sent back or released, until another takes their place.
	vacant map[place][]*Execution
	// applied is the last plan that was applied.
	applied *Plan

	// recovery lasts from a plan until the case runs again. ready is the last that was announced.
	recovery, ready *pendingRecovery

	// These are for a case that an engine drives.
	Deviations     []Deviation
	hasStartValues bool
	byEngineID     map[string]*Execution
	replays        map[string][]*Execution // by activity, in trace order
	counted        int                     // the last caseseq with no gap before it
	held           map[int]heldHook

	// These are for a definition with rules.
	Firings                         []Firing
	Notifications                   []Notification
	pending                         []*ruleTriggered
	timers                          []*timerSet
	clocks                          map[string]*timerSet // the latest of each rule with a time or a schedule
	chains                          map[string]int       // the firings so far
	obeyed                          map[string]bool      // signals, and other cases' firings
	toRefire                        map[int]refiring     // kept steps, by ID
	toStart                         []*StartRequest
	triggered, timersSet, requested int
	openedAt                        int   // the event that gave the case its first version
	chain                           Chain // of the rule that is firing

	seq     int
	stamp   Stamp
	emitted []Event
	fault   error
}

// New returns a case with no events. Fold its log into it, or [Case.Begin] it.
func New(id string, p *process.Process) *Case {
	return &Case{
		ID: id, Process: p, vacant: map[place][]*Execution{},
		byEngineID: map[string]*Execution{}, replays: map[string][]*Execution{}, held: map[int]heldHook{},
		clocks: map[string]*timerSet{}, chains: map[string]int{}, obeyed: map[string]bool{}, toRefire: map[int]refiring{},
	}
}

// Seq returns the number of the case's last event.
func (c *Case) Seq() int { return c.seq }

// Status returns the status of the case.
func (c *Case) Status() Status {
	switch {
	case len(c.Open) > 0 && !c.cancelled:
		return Halted
	case len(c.Queue) > 0:
		return Compensating
	case c.cancelled:
		return Cancelled
	case c.recovery != nil:
		return Resuming
	case c.completed:
		return Completed
	default:
		return Active
	}
}

// Offers returns the work that can start, which is none unless the case is active.
func (c *Case) Offers() ([]process.Offer, []process.Choice) {
	if c.Status() != Active {
		return nil, nil
	}
	offers, choices := c.Run.Offers()
	barred := c.Barred()
	offers = slices.DeleteFunc(offers, func(o process.Offer) bool { return slices.Contains(barred, o.Activity) })
	if c.Driver == Engine {
		return offers, nil
	}
	return offers, choices
}
