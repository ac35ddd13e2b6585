package definitions

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
	"github.com/backstitch-bpm/backstitch/process/bpmn"
)

// Terms say what is to happen if a key is taken by what looks like another process. Modellers give every new
// process the same id, so that is often a mistake. Under the zero Terms the process is replaced with a
// warning, unless it would inherit an overlay that was written for the other.
type Terms struct {
	// Ask has every such replacement refused with a [*ReplaceError], unless it is among the Agreed.
	Ask bool
	// Agreed has, by key, the version that may be replaced.
	Agreed map[string]int
	// StoredOverlay says what becomes of an overlay that was written for another process.
	StoredOverlay OverlayChoice
}

// OverlayChoice is what to do with a stored overlay. The zero choice has not been made.
type OverlayChoice string

// The choices.
const (
	KeepOverlay OverlayChoice = "keep"
	DropOverlay OverlayChoice = "drop"
)

// Replacement is a stored process, and the one that would take its place.
type Replacement struct {
	Old DefinitionVersion
	New process.Definition
	// Unrelated is set if the two have too few activities in common to be versions of one process.
	Unrelated bool
	// Overlay is nil unless the new process would inherit one that was written for another.
	Overlay *bpmn.Overlay
}

// ReplaceError refuses replacements that nobody has agreed to. It wraps a [*problem.Error].
type ReplaceError struct{ Items []Replacement }

func (e *ReplaceError) Error() string { return e.Unwrap().Error() }

func (e *ReplaceError) Unwrap() error {
	sentences := make([]string, len(e.Items))
	for i, r := range e.Items {
		sentences[i] = fmt.Sprintf("The key %.80q belongs to %.80q.", r.New.Key, r.Old.Title())
		if r.Overlay != nil {
			sentences[i] += " Its overlay was written for other activities than this file has." +
				" Give the process another id, send an overlay, or set stored_overlay to keep or drop."
		}
	}
	return problem.New(problem.AlreadyExists, "%s", strings.Join(sentences, " "))
}

// replacing compares a definition with the latest version of its key, which is zero if there is none.
func replacing(latest store.Definition, next process.Definition) (r Replacement, err error) {
	r.New = next
	if latest.Version == 0 {
		return r, nil
	}
	r.Old.Version = latest.Version
	err = json.Unmarshal([]byte(latest.Source), &r.Old.Definition)
	r.Unrelated = !related(r.Old.Definition, next)
	return r, err
}

// LosesHandwork reports whether an import would take the place of a definition, or of rules, that someone wrote.
func (r Replacement) LosesHandwork() bool {
	byHand := func(d process.Definition) bool { return !d.Imported || len(d.Rules) > 0 }
	return r.Old.Version != 0 && byHand(r.Old.Definition) && !byHand(r.New)
}

// allow reports whether a replacement may go ahead.
func (t Terms) allow(r Replacement) bool {
	if r.Overlay != nil && t.StoredOverlay != KeepOverlay && t.StoredOverlay != DropOverlay {
		return false
	}
	doubtful := r.Unrelated || r.LosesHandwork() || r.Overlay != nil
	return !t.Ask || !doubtful || t.Agreed[r.New.Key] == r.Old.Version
}

// warnings tell a caller who was not asked what they have replaced.
func (t Terms) warnings(r Replacement) process.Findings {
	if t.Ask || !r.Unrelated {
		return nil
	}
	return process.Findings{{
		Severity: process.SeverityWarning, Code: "replaced_process",
		Message: fmt.Sprintf("this replaces version %d, %.80q, with which it has few activities in common",
			r.Old.Version, r.Old.Title()),
	}}
}

// related reports whether two definitions look like versions of one process: most tasks of the
// shorter are in the other too. Some tools number their ids from Task_1, so an activity's name must match as
// well as its key. If the processes have the same name, half of the keys are enough.
// Events do not count: the keys of some are made up, and would be alike in any two processes.
func related(a, b process.Definition) bool {
	tasksA, tasksB := tasksOf(a), tasksOf(b)
	names := map[string]string{}
	for _, activity := range tasksA {
		names[activity.Key] = activity.Name
	}
	sameKey, same := 0, 0
	for _, activity := range tasksB {
		name, found := names[activity.Key]
		if found {
			sameKey++
		}
		if found && name == activity.Name {
			same++
		}
	}
	shorter := min(len(tasksA), len(tasksB))
	return 2*same > shorter || (a.Name != "" && a.Name == b.Name && 2*sameKey >= shorter)
}

func tasksOf(def process.Definition) []process.Activity {
	return slices.DeleteFunc(slices.Clone(def.Activities), func(a process.Activity) bool { return a.Event })
}
