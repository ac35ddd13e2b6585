package cases

import (
	"math"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// shelf holds entries that nobody uses, in the order in which they came.
type shelf struct {
	entries *simplelru.LRU[string, *entry]
	bytes   int
}

func newShelf() *shelf {
	s := new(shelf)
	s.entries, _ = simplelru.NewLRU(math.MaxInt, func(_ string, e *entry) { s.bytes -= e.weight() }) // it fails only for a size below 1
	return s
}

func (s *shelf) put(e *entry) {
	s.entries.Add(e.id, e)
	s.bytes += e.weight()
}

// take removes a case's entry and returns it, or nil.
func (s *shelf) take(id string) *entry {
	e, found := s.entries.Peek(id)
	if found {
		s.entries.Remove(id)
	}
	return e
}

func (s *shelf) takeOldest() *entry {
	_, e, _ := s.entries.RemoveOldest()
	return e
}

// age returns how long the oldest entry has gone unused, or -1 if there is none.
func (s *shelf) age(now int) int {
	if _, e, found := s.entries.GetOldest(); found {
		return now - e.lastUse
	}
	return -1
}
