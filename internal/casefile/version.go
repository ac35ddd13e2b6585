package casefile

import (
	"time"

	"github.com/backstitch-bpm/backstitch/internal/enact"
	"github.com/backstitch-bpm/backstitch/versioning"
)

// Version says where one version of the document came from.
type Version struct {
	Author string
	// OnBehalfOf is the person whom an engine named, if it is the author.
	OnBehalfOf string
	Time       time.Time
	// Execution and Plan are the numbers of what made it, or 0.
	Execution, Plan int
	// Provisional are the fields that rested on a guess at the time.
	Provisional []string
	// DefinitionVersion is the one that the case was on at the time. It is 0 while the case still is.
	DefinitionVersion int
}

// Versions are the versions of a case's document.
type Versions struct {
	All []Version
	// History has their values and parents.
	History versioning.History
	// WriteStamps say who last gave values to each write from outside any activity, and when, by its ID.
	WriteStamps map[int]Stamp
}

func (vs *Versions) stampWrite(write *enact.Step, e Event) {
	if vs.WriteStamps == nil {
		vs.WriteStamps = map[int]Stamp{}
	}
	vs.WriteStamps[write.ID] = e.Stamp
}

// add records the document as it now is, and returns the version's number.
func (vs *Versions) add(run *enact.Run, e Event, v Version, secondParent int) int {
	vs.describe(run, e, v)
	return vs.History.Add(run.Document().Stored(), secondParent)
}

// addOutputs looks only at what an execution or its rule wrote, if that execution is one of many. It may be nil.
func (vs *Versions) addOutputs(run *enact.Run, e Event, v Version, of *enact.Step, outputs versioning.Values) int {
	if of == nil || of.Item() == "" || outputs.ListsRows() {
		return vs.add(run, e, v, 0)
	}
	vs.describe(run, e, v)
	return vs.History.AddPart(run.Document().Lookup(), outputs.Keys())
}

// addIfPassingChanged is addIfChanged for steps that control has passed. It too spares a row the whole table.
func (vs *Versions) addIfPassingChanged(run *enact.Run, e Event, v Version, passed []*enact.Step) {
	if len(passed) != 1 || passed[0].Item() == "" || passed[0].Result().ListsRows() {
		vs.addIfChanged(run, e, v, 0)
	} else if keys := passed[0].Result().Keys(); !vs.History.IsLatestIn(run.Document().Lookup(), keys) {
		vs.describe(run, e, v)
		vs.History.AddPart(run.Document().Lookup(), keys)
	}
}

func (vs *Versions) describe(run *enact.Run, e Event, v Version) {
	v.Author = e.Actor
	v.OnBehalfOf = e.OnBehalfOf
	v.Time = e.OccurredAt
	v.Provisional = run.Guesses().Guesswork().Fields
	if vs.All == nil {
		vs.All = make([]Version, 0, 8) // as many as a short case has
	}
	vs.All = append(vs.All, v)
}

func (vs *Versions) addIfChanged(run *enact.Run, e Event, v Version, secondParent int) {
	if !vs.History.IsLatest(run.Document().Stored()) {
		vs.add(run, e, v, secondParent)
	}
}
