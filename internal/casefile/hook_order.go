package casefile

import (
	"maps"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/problem"
)

const maxHeld = 10_000

// hold keeps a hook that has overtaken others until they have come.
func (c *Case) hold(h Hook, payload Payload) ([]Reply, error) {
	switch earlier, taken := c.held[h.Seq]; {
	case taken && (earlier.hook.Source != h.Source || earlier.hook.ID != h.ID):
		return nil, problem.InField(problem.AlreadyExists, "caseseq", "Another event is already held with caseseq %d.", h.Seq)
	case !taken && len(c.held) >= maxHeld:
		return nil, problem.New(problem.LimitExceeded, "This case is at the limit of 10,000 held events. It waits for caseseq %d.", c.counted+1)
	case !taken:
		c.emit(&hookHeld{h}, payload)
	}
	return []Reply{{Hook: h, Held: true, Note: c.missingEvents().Message}}, nil
}

// count notes that the hook numbered seq has been dealt with, and handles those
// that were waiting for it. A hook that is told to wait counts too: it will come
// again, and the ones after it must not be held for that.
func (c *Case) count(seq int) (replies []Reply) {
	if seq != c.counted+1 {
		return nil
	}
	own := c.stamp
	for next, found := c.held[seq+1]; found; next, found = c.held[seq+1] {
		seq++
		c.stamp.Actor, c.stamp.OnBehalfOf, c.stamp.OccurredAt = next.Actor, next.OnBehalfOf, next.OccurredAt
		if reply, err := c.handle(next.hook, next.payload); err == nil {
			replies = append(replies, reply)
		} else { // nobody is there to be told
			c.deviate(nil, "The held event with caseseq %d could not be applied. %v", seq, err)
		}
	}
	c.stamp = own
	c.emit(&hooksCounted{seq}, Payload{})
	return replies
}

// Missing returns the caseseq that held hooks are waiting for, or 0.
func (c *Case) Missing() int {
	if len(c.held) == 0 {
		return 0
	}
	return c.counted + 1
}

func (c *Case) missingEvents() *problem.Error {
	return problem.New(problem.EventsMissing, "The engine's event with caseseq %d has not arrived, but %d has.",
		c.Missing(), slices.Max(slices.Collect(maps.Keys(c.held))))
}

type heldHook struct {
	Stamp
	hook    Hook
	payload Payload
}

type hookHeld struct {
	Hook Hook `json:"hook"`
}

func (*hookHeld) Type() string { return "hook.held" }

func (f *hookHeld) apply(c *Case, e Event) error {
	c.held[f.Hook.Seq] = heldHook{e.Stamp, f.Hook, e.Payload}
	return nil
}

type hooksCounted struct {
	Through int `json:"through"`
}

func (*hooksCounted) Type() string { return "hooks.counted" }

func (f *hooksCounted) apply(c *Case, _ Event) error {
	c.counted = f.Through
	maps.DeleteFunc(c.held, func(seq int, _ heldHook) bool { return seq <= f.Through })
	return nil
}
