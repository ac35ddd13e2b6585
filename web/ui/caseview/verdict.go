package caseview

import (
	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
)

// Verdict is the decision on a plan or a batch, as it was recorded.
type Verdict struct {
	By, Note, Message string
	Rejects           bool
}

// RefuseUnlessBy refuses if the verdict is not the one that was just sent. A service answers a
// second decision with the first, so without this a page would pass off another's as the visitor's.
func (v Verdict) RefuseUnlessBy(actor accounts.Actor, note, message string) error {
	if v.By == actor.Name && v.Note == note && v.Message == message {
		return nil
	}
	verb := "approved"
	if v.Rejects {
		verb = "rejected"
	}
	return problem.New(problem.PlanClosed,
		"This had already been %s, by %s, so your decision was not recorded.", verb, v.By)
}
