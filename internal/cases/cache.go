package cases

import (
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

// What a folded case weighs beyond the text of its events.
const (
	bytesPerCase  = 4 << 10
	bytesPerEvent = 640
)

// cache keeps folded cases, so that a command's cost does not grow with its
// case's history. It is never trusted: the log's key catches a stale entry.
type cache struct {
	mu             sync.Mutex
	entries        *simplelru.LRU[string, *entry]
	bytes, maxSize int
	// giant is the latest case to outweigh half of the cache. It is kept beside the
	// others, or it and they would push each other out at every turn.
	giant *entry
}

// entry is the place of one case. Whoever holds its lock may use all but charged.
type entry struct {
	sync.Mutex
	id    string
	file  *casefile.Case // nil until it is loaded
	bytes int
	// shared records that another process writes this case too. Catching up
	// before each command is then cheaper than folding it anew after a conflict.
	shared bool

	charged int // what the cache counts for it, under the cache's lock
}

func newCache(maxSize int) *cache {
	c := &cache{maxSize: maxSize}
	c.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry) { c.bytes -= e.charged })
	return c
}

// lock waits for its turn on a case.
func (c *cache) lock(id string) *entry {
	c.mu.Lock()
	e, found := c.entries.Get(id)
	if c.giant != nil && c.giant.id == id {
		e = c.giant
	} else if !found {
		e = &entry{id: id}
		c.entries.Add(id, e)
	}
	c.mu.Unlock()
	e.Lock()
	return e
}

// unlock ends the turn, and evicts the least recently used cases that no longer fit.
func (c *cache) unlock(e *entry) {
	defer e.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	switch current, _ := c.entries.Peek(e.id); {
	case current != e: // it is the giant, or was evicted during its turn
	case e.file == nil:
		c.entries.Remove(e.id)
	case e.bytes > c.maxSize/2:
		c.entries.Remove(e.id)
		c.giant = e
	default:
		c.bytes, e.charged = c.bytes-e.charged+e.bytes, e.bytes
		for c.bytes > c.maxSize {
			c.entries.RemoveOldest()
		}
	}
}

// weigh counts events that have been folded into the entry's case.
func (e *entry) weigh(events []store.Event) {
	for _, event := range events {
		if event.Seq == 1 {
			e.bytes = bytesPerCase
		}
		e.bytes += bytesPerEvent + len(event.Fact) + len(event.Payload)
	}
}
