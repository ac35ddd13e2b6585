// Package inbox is what waits for an operator across all cases: the search and the groups
// of incidents, their precedents, the plans to approve, the dashboard, and the notifications that rules send.
// It reads the list tables, and folds a case only to test a where, to show its plans or to compare an incident with its precedents.
package inbox

import (
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/where"
)

// Service reads the inbox. It is safe for concurrent use.
type Service struct {
	store  *store.Store
	log    *caselog.Log
	finder *where.Finder
}

// New returns a service on the store.
func New(s *store.Store, log *caselog.Log, finder *where.Finder) *Service {
	return &Service{store: s, log: log, finder: finder}
}
