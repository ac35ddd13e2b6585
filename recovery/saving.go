package recovery

import "github.com/backstitch-bpm/backstitch/process"

// Saving counts what a plan spares that a rewind would take back. A rewind
// undoes everything after the point, or after the writer of a corrected value.
type Saving struct {
	Executions    int `json:"executions"`
	Compensations int `json:"compensations"`
}

// Add counts one more execution, with the effect that it has left.
func (s *Saving) Add(effect process.Effect) {
	s.Executions++
	if effect == process.Compensable {
		s.Compensations++
	}
}

// saving counts the committed executions that are sure to stay. Those that are set aside count once they stand.
func (p *planner) saving() (saved Saving) {
	if p.request.Remedy != Rollback && p.request.Remedy != Correct {
		return saved
	}
	isRewound := false
	for i, r := range p.rows {
		if isRewound && r.Kind == Execution && r.State == Committed && !p.isInQuestion(i) {
			saved.Add(r.standingEffect())
		}
		isRewound = isRewound || p.affected[i] != 0 || len(p.corrected[i]) > 0
	}
	return saved
}
