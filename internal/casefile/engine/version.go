package engine

import (
	"fmt"
	"slices"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
)

func (f *Follower) namesOtherVersion(event Event) bool {
	return event.DefinitionVersion != 0 && event.DefinitionVersion != f.c.DefinitionVersion
}

// doubtSets is for a started execution. If it runs in another version, what the case's own declares says nothing of it.
func (f *Follower) doubtSets(e *casefile.Execution, event Event) {
	if !f.namesOtherVersion(event) || e.HasUnknownSets() {
		return
	}
	f.c.Emit(&setsUnknown{e.About(), event.DefinitionVersion}, casefile.Payload{})
	f.deviate(e, "%s ran in version %d, but the case is on version %d, so it may have read and written any field.",
		e.Title(), event.DefinitionVersion, f.c.DefinitionVersion)
}

// noticeOtherVersion follows any event. One that has no execution to show for it is noted once for each version.
func (f *Follower) noticeOtherVersion(reply *Reply, event Event) {
	if !f.namesOtherVersion(event) {
		return
	}
	if reply.Action == Run {
		f.doubtSets(reply.Execution, event)
		reply.Values = reply.Execution.Inputs
	}
	if reply.Execution != nil && reply.Execution.HasUnknownSets() {
		return
	}
	what := fmt.Sprintf("The engine named version %d, but the case is on version %d.", event.DefinitionVersion, f.c.DefinitionVersion)
	if !slices.Contains(f.Deviations, Deviation{What: what}) {
		f.deviate(nil, "%s", what)
	}
}

// setsUnknown records that an execution runs in another version than its case is on.
type setsUnknown struct {
	casefile.About
	DefinitionVersion int `json:"definition_version"`
}

func (*setsUnknown) Type() string { return "activity.other_version" }

func (u *setsUnknown) Apply(c *casefile.Case, _ casefile.Event) error {
	x, err := c.Running(u.Execution)
	if err != nil {
		return err
	}
	c.Run.Reports().ForgetSets(x.Step)
	return nil
}
