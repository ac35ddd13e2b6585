// Package cases is the one way in. A form, an API call or anything else that
// touches a case calls a method of [Service], which checks the actor's role,
// loads the case, asks package casefile what happens, and stores the events and
// the list rows in one transaction.
//
// What the methods return are the resources of the API. They hold only what the
// actor may see, and share nothing that a later command changes.
package cases

import (
	"cmp"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/process"
)

const (
	defaultCacheBytes = 32 << 20
	cachedProcesses   = 256
)

// Config tunes a [Service]. The zero Config is ready to use.
type Config struct {
	// CacheBytes roughly bounds the memory of the folded cases that are kept.
	CacheBytes int
	// Now is the clock.
	Now func() time.Time
}

// Service runs cases on a store. It is safe for concurrent use, and any number
// of services, in any number of processes, may share the store.
type Service struct {
	store     *store.Store
	clock     func() time.Time
	cache     *cache
	ids       knownIDs
	processes *lru.Cache[processKey, *process.Process]
}

// New returns a service on the store.
func New(s *store.Store, cfg Config) *Service {
	processes, _ := lru.New[processKey, *process.Process](cachedProcesses) // it fails only for a size below 1
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	return &Service{store: s, clock: cfg.Now, cache: newCache(cmp.Or(cfg.CacheBytes, defaultCacheBytes)), processes: processes}
}

// now returns the time as the store will give it back.
func (s *Service) now() store.Time { return store.At(s.clock()) }
