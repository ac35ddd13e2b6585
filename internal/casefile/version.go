package casefile

import "time"

// Version says where one version of the document came from. Its values and
// parents are in [Case.History].
type Version struct {
	Author string
	Time   time.Time
	// Execution and Plan are the numbers of what made it, or 0.
	Execution, Plan int
	// Provisional are the fields that rested on a guess at the time.
	Provisional []string
}

// addVersion records the document as it now is, and returns the version's number.
func (c *Case) addVersion(e Event, v Version, secondParent int) int {
	v.Author, v.Time, v.Provisional = e.Actor, e.OccurredAt, c.Run.Guesswork().Fields
	if len(c.Versions) == 0 {
		c.openedAt = e.Seq
	}
	c.Versions = append(c.Versions, v)
	return c.Run.AddVersion(&c.History, secondParent)
}

func (c *Case) addVersionIfChanged(e Event, v Version, secondParent int) {
	if !c.History.IsLatest(c.Run.Stored()) {
		c.addVersion(e, v, secondParent)
	}
}
