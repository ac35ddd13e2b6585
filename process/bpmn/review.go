package bpmn

import (
	"slices"

	"github.com/backstitch-bpm/backstitch/process"
)

// Evidence is what can vouch for a definition that an earlier importer made.
type Evidence struct {
	// Today is what a file of the process gives now, with its Overlay. It is nil if that file cannot be read.
	Today   *process.Process
	Overlay Overlay
	// IsItsFile says that the definition was made from that very file, and not from an earlier one.
	IsItsFile bool
}

// Review returns such a definition with what cannot be vouched for put in doubt: the reads of its nodes, and the
// absence of effects. That changes only new plans, so the logs of its cases fold as they did.
func Review(old *process.Process, e Evidence) process.Definition {
	def := old.Definition()
	def.Activities = slices.Clone(def.Activities)
	def.DoubtedReads = nil
	for i, a := range def.Activities {
		n := old.Node(a.Key)
		if !n.ReadsAnything() && !e.givesReads(a) && !e.provesReads(n) {
			def.DoubtedReads = append(def.DoubtedReads, a.Key)
		}
		if a.Effect == "" && a.Compensates == "" && e.mayHaveEffect(a) {
			def.Activities[i].Effect = process.UnknownEffect
		}
		e.copyCompensation(&def.Activities[i], old)
	}
	for _, g := range def.Gateways {
		n := old.Node(g.Key)
		if n.Decides() && (len(n.Reads) > 0 || n.FollowsOutcome() || e.IsItsFile) && !e.provesReads(n) {
			def.DoubtedReads = append(def.DoubtedReads, g.Key)
		}
	}
	return def
}

// copyCompensation adds what today's import knows of how far a handler reaches.
func (e Evidence) copyCompensation(a *process.Activity, old *process.Process) {
	if e.Today == nil || e.Today.Activity(a.Key) == nil {
		return
	}
	today := e.Today.Activity(a.Key)
	a.CompensatesAll = today.CompensatesAll && a.Compensates == today.Compensates
	isShared := func(sphere string) bool { return slices.Contains(a.Spheres, sphere) }
	if carrier := old.Activity(today.CompensatedWith); e.IsItsFile && carrier != nil && slices.ContainsFunc(carrier.Spheres, isShared) {
		a.CompensatedWith = carrier.Key
	}
}

func (e Evidence) givesReads(a process.Activity) bool {
	given := e.Overlay.Activities[a.Key].Reads
	return given != nil && isSubset(given, a.Reads) && !e.eventMayWrite(a.Reads)
}

func (e Evidence) provesReads(old *process.Node) bool {
	if !e.IsItsFile || e.Today == nil {
		return false
	}
	n := e.Today.Node(old.Key)
	return n != nil && !n.ReadsAnything() && isSubset(n.Reads, old.Reads) && !e.eventMayWrite(n.Reads)
}

// eventMayWrite matters because the old graph has no step for an event, and so misses what that reads.
func (e Evidence) eventMayWrite(reads []string) bool {
	isRead := func(field string) bool { return slices.Contains(reads, field) }
	return e.Today != nil && len(reads) > 0 && slices.ContainsFunc(e.Today.Definition().Activities, func(a process.Activity) bool {
		event := e.Today.Node(a.Key)
		return a.Event && (event.Activity.Writes == nil || slices.ContainsFunc(event.Writes, isRead))
	})
}

// mayHaveEffect holds for an activity that today's file lacks, since nothing then says what kind of task it was.
func (e Evidence) mayHaveEffect(a process.Activity) bool {
	if e.Today == nil || e.Today.Activity(a.Key) == nil {
		return e.Overlay.Activities[a.Key].Effect != process.NoEffect
	}
	return e.Today.Activity(a.Key).HasEffect()
}

func isSubset(part, whole []string) bool {
	return !slices.ContainsFunc(part, func(name string) bool { return !slices.Contains(whole, name) })
}
