package casefile

import (
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Verdict says what has become of an execution that was set aside.
type Verdict string

// The verdicts.
const (
	Unjudged Verdict = "pending"
	Stands   Verdict = "stands"
	Undone   Verdict = "undone"
)

// Judgement is the verdict on one execution that was set aside. It is given once, and then left alone.
type Judgement struct {
	Verdict Verdict
	// Reason says why it was undone, or why it stands although its inputs did not come out the same.
	Reason string
	// Changes are those of its inputs, if they are the reason.
	Changes []versioning.Change
	At      time.Time

	// plan is the one that set it aside. Later plans that leave it so share the judgement.
	plan *Plan
	// isOutsidePlan says that the plan had kept it, and its engine then asked for other work.
	isOutsidePlan bool
}

func (e *Execution) awaitsVerdict() bool {
	return e.judgement != nil && e.judgement.Verdict == Unjudged
}

// judge gives the verdict on an execution, if it awaits one.
func (e *Execution) judge(v Verdict, reason string, changes []versioning.Change, by Event) {
	if !e.awaitsVerdict() {
		return
	}
	j := e.judgement
	*j = Judgement{Verdict: v, Reason: reason, Changes: changes, At: by.OccurredAt, plan: j.plan, isOutsidePlan: j.isOutsidePlan}
	if v == Stands && e.State != recovery.Started && !j.isOutsidePlan {
		effect := process.NoEffect
		if e.Acted {
			effect = e.Activity().Effect
		}
		j.plan.Course.Saved.Add(effect)
	}
}

// letStand gives that verdict on those of some steps that await one.
func (k *Kept) letStand(steps []*enact.Step, reason string, e Event) {
	for _, s := range steps {
		if s.Kind == recovery.Execution {
			k.c.ExecutionOf(s).judge(Stands, reason, nil, e)
		}
	}
}
