package caselog

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// lruList holds entries that nobody uses, the least recently used first.
type lruList struct {
	entries *simplelru.LRU[string, *entry]
	bytes   int
}

func newLRUList() *lruList {
	l := new(lruList)
	onRemoval := func(_ string, e *entry) { l.bytes -= e.weight() }
	l.entries, _ = simplelru.NewLRU(math.MaxInt, onRemoval) // it fails only for a size below 1
	return l
}

func (l *lruList) put(e *entry) {
	l.entries.Add(e.id, e)
	l.bytes += e.weight()
}

// take removes a case's entry and returns it, or nil.
func (l *lruList) take(id string) *entry {
	e, found := l.entries.Peek(id)
	if found {
		l.entries.Remove(id)
	}
	return e
}

func (l *lruList) takeOldest() *entry {
	_, e, _ := l.entries.RemoveOldest()
	return e
}

// age returns how long the oldest entry has gone unused, or -1 if there is none.
func (l *lruList) age(now int) int {
	if _, e, found := l.entries.GetOldest(); found {
		return now - e.lastUse
	}
	return -1
}
