package engine

import (
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

// NoteRefusal opens an incident on a numbered event that was refused, since every later one will be held for it.
// The incident resolves itself when an event with that number is taken.
func (f *Follower) NoteRefusal(seq int, run string, refusal error) {
	c := f.c
	isOwn := f.checkRun(Event{Run: run}) == nil
	isNews := seq > f.order.counted && !f.isShownAsRefused(seq) && !f.order.isHeld(seq)
	if c.Driver != casefile.Engine || c.RefuseIfCancelled() != nil || !isOwn || !isNews || len(c.Incidents.Open) >= maxRefused {
		return
	}
	reason := fmt.Sprintf("The engine's event with caseseq %d was refused, and holds up all those after it. %v", seq, refusal)
	if in := c.Raise(casefile.Finding{Code: casefile.EventRefused, Reason: cut(reason, casefile.MaxNoteBytes)}); in != nil {
		c.Emit(&eventRefused{seq, in.Number}, casefile.Payload{})
	}
}

// maxRefused bounds the incidents that an engine opens by going on with events that are all refused.
const maxRefused = 5

func (f *Follower) isShownAsRefused(seq int) bool {
	n := f.order.refused[seq]
	return n != 0 && f.c.Incidents.All[n-1].IsOpen()
}

func (o *order) isHeld(seq int) bool {
	_, held := o.early[seq]
	return held
}

// noticeResent resolves the incident of a refused event before another with its number is answered.
func (f *Follower) noticeResent(event Event) {
	if f.order.refused[event.Seq] != 0 {
		f.c.Emit(&eventResent{event.Seq}, casefile.Payload{})
	}
}

type eventRefused struct {
	Seq      int `json:"caseseq"`
	Incident int `json:"incident"`
}

func (*eventRefused) Type() string { return "hook.refused" }

func (r *eventRefused) Apply(c *casefile.Case, _ casefile.Event) error {
	o := &Of(c).order
	if o.refused == nil {
		o.refused = map[int]int{}
	}
	o.refused[r.Seq] = r.Incident
	return nil
}

type eventResent struct {
	Seq int `json:"caseseq"`
}

func (*eventResent) Type() string { return "hook.resent" }

func (r *eventResent) Apply(c *casefile.Case, e casefile.Event) error {
	o := &Of(c).order
	c.Resolve(e, nil, func(in *casefile.Incident) bool { return in.Number == o.refused[r.Seq] })
	c.Run.Revise() // for the incident's plans
	delete(o.refused, r.Seq)
	return nil
}
