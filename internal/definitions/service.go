// Package definitions stores the versions of each process, imports them from
// BPMN with their overlays, and keeps the compiled ones that cases run on.
package definitions

import (
	"github.com/backstitch-bpm/backstitch/internal/caselog"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// Service stores and shows definitions. It is safe for concurrent use.
type Service struct {
	store   *store.Store
	catalog *Catalog
	// log has the cases in which an overlay's author can see what activities read and write.
	log *caselog.Log
}

// New returns a service on the store.
func New(s *store.Store, catalog *Catalog, log *caselog.Log) *Service {
	return &Service{store: s, catalog: catalog, log: log}
}
