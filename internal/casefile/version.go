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
	v.Author = e.Actor
	v.OnBehalfOf = e.OnBehalfOf
	v.Time = e.OccurredAt
	v.Provisional = run.Guesses().Guesswork().Fields
	vs.All = append(vs.All, v)
	return vs.History.Add(run.Stored(), secondParent)
}

func (vs *Versions) addIfChanged(run *enact.Run, e Event, v Version, secondParent int) {
	if !vs.History.IsLatest(run.Stored()) {
		vs.add(run, e, v, secondParent)
	}
}
