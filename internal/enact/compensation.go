package enact

import (
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/recovery"
)

// uncompensated returns what a run of a handler undoes: the last execution of its activity that still stands, or all
// those of its round of any loop. If both have an item, it must be the same.
func (it *Items) uncompensated(handler *process.Activity, item string, all bool) (steps []*Step) {
	if handler.Compensates == "" {
		return nil
	}
	for _, s := range slices.Backward(it.run.passed) {
		isOtherItem := item != "" && s.Item() != "" && s.Item() != item
		isWork := s.Kind != recovery.Listing && (!s.Failed || s.Acted)
		if s.node.Key != handler.Compensates || !isWork || s.Compensated || isOtherItem {
			continue
		}
		if len(steps) > 0 && roundsUnder(s.under) != roundsUnder(steps[0].under) {
			break
		}
		steps = append(steps, s)
		if !all {
			break
		}
	}
	return steps
}

// CompensatesAll reports whether some work is a handler that undoes every execution of its activity. It is if the
// definition says so, or if those have items and the work itself has none to tell one by.
func (it *Items) CompensatesAll(w Work) bool {
	handler := it.run.access.nodeOf(w.Activity).Activity
	last := it.uncompensated(handler, w.Item, false)
	return len(last) > 0 && w.Item == "" && (handler.CompensatesAll || last[0].Item() != "")
}

// CompensateAll says that a handler which has just started is one of those.
func (it *Items) CompensateAll(s *Step) { s.Compensates = it.uncompensated(s.node.Activity, "", true) }

// cover notes that compensating an execution which has just committed would undo the unknown effects
// that are compensated with it: those of its item, and of its round of any loop.
func (it *Items) cover(carrier *Step) {
	if a := carrier.Activity(); a.Effect != process.Compensable || len(a.Spheres) == 0 {
		return
	}
	for _, s := range slices.Backward(it.run.passed) {
		if s.Kind != recovery.Execution || s.Activity().CompensatedWith != carrier.node.Key || s.Activity().Effect != process.UnknownEffect {
			continue
		}
		isOfItem := s.Item() == "" || carrier.Item() == "" || strings.HasPrefix(s.Item()+"/", carrier.Item()+"/")
		s.covered = s.covered || (isOfItem && roundsUnder(s.under) == roundsUnder(carrier.under))
	}
}
