package caselog

import (
	"cmp"
	"sync"
)

// hasteToPack is how many times sooner a short case is packed than any case is dropped.
// Folded, it weighs as much as eight packed ones, and it is quick to fold again.
const hasteToPack = 200

// maxIdleTurns is how many other cases may have a turn before a short one is packed, however empty the cache is.
// The garbage collector walks through a folded case in each of its runs, which soon costs more than folding it again.
const maxIdleTurns = 256

// cache keeps long cases folded, so that a command's cost does not grow with its
// case's history. It soon packs the short ones, so that many need no query.
// It is never trusted: the log's key catches a stale entry.
//
// A case is in at most one of its places.
type cache struct {
	mu                  sync.Mutex
	inUse               map[string]*entry
	long, short, packed *lruList
	// oversized is the latest case to outweigh half of the cache. It is kept beside the
	// others, or it and they would push each other out at every turn.
	oversized *entry
	maxSize   int
	// clock counts the entries that have come back from use.
	clock int
}

func newCache(maxSize int) *cache {
	return &cache{
		inUse: map[string]*entry{}, maxSize: maxSize,
		long: newLRUList(), short: newLRUList(), packed: newLRUList(),
	}
}

// lock waits for its turn on a case.
func (c *cache) lock(id string) *entry {
	c.mu.Lock()
	e := c.take(id)
	c.inUse[id] = e
	e.users++
	c.mu.Unlock()
	e.Lock()
	return e
}

func (c *cache) take(id string) *entry {
	if oversized := c.oversized; oversized != nil && oversized.id == id {
		c.oversized = nil
		return oversized
	}
	if e := cmp.Or(c.inUse[id], c.long.take(id), c.short.take(id), c.packed.take(id)); e != nil {
		return e
	}
	return &entry{id: id}
}

// unlock ends the turn. If nobody waits for one, the case goes back into the cache.
func (c *cache) unlock(e *entry) {
	e.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
	if e.users > 0 {
		return
	}
	delete(c.inUse, e.id)
	c.clock++
	e.lastUse = c.clock
	switch {
	case e.file == nil:
	case e.weight() > c.maxSize/2:
		c.oversized = e
	case e.isLong():
		c.long.put(e)
	default:
		c.short.put(e)
	}
	c.trim()
}

// trim packs or drops the least recently used cases until the rest fit.
func (c *cache) trim() {
	for c.short.age(c.clock) > maxIdleTurns {
		c.packed.put(c.short.takeOldest().pack())
	}
	for c.size() > c.maxSize {
		long := c.long.age(c.clock)
		packed := c.packed.age(c.clock)
		switch {
		case hasteToPack*c.short.age(c.clock) >= max(long, packed, 0):
			c.packed.put(c.short.takeOldest().pack())
		case long >= packed:
			c.long.takeOldest()
		default:
			c.packed.takeOldest()
		}
	}
}

func (c *cache) size() int { return c.long.bytes + c.short.bytes + c.packed.bytes }
