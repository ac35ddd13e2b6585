package store

import "context"

// Firing is a row of the list of what rules have done.
type Firing struct {
	Ref
	Number      int
	Rule, Error string
	FiredAt     Time
}

// Position returns the row's place in its list.
func (f Firing) Position() Position {
	return Position{Time: f.FiredAt.UnixMicro(), CaseID: f.CaseID, Number: f.Number}
}

// Firings reads the list of what rules have done.
type Firings struct{ db *database }

// List lists firings, newest first. The filter's activity is a rule, and its status "fired" or "failed".
func (s *Firings) List(ctx context.Context, f Filter) (rows []Firing, err error) {
	query := s.db.list(ctx, f, "fired_at").
		Scopes(equal("rule", f.Activity), isEmptyIf("error", f.Status, "fired"), newestFirst("fired_at", f.After))
	err = query.Find(&rows).Error
	return rows, err
}
