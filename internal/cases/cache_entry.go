package cases

import (
	"sync"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	// bytesPerEntry is what an entry weighs beyond its case.
	bytesPerEntry = 384
	// What a folded case weighs beyond the text of its events.
	bytesPerCase, bytesPerEvent = 3 << 10, 640
	// maxShortBytes is a case of some 50 executions, which folds in about the time of one query.
	maxShortBytes = 128 << 10
)

// entry is the place of one case in the [cache].
type entry struct {
	id string
	// users and lastUse are under the cache's lock.
	users, lastUse int

	// The rest is for whoever holds the entry's lock, or for the cache while nobody uses it.
	sync.Mutex
	// file is nil until it is loaded, and bytes is what it weighs then.
	file  *casefile.Case
	bytes int
	// log is what file was folded from, unless the case is long.
	log flatLog
	// packed says that the cache let go of file, and that log gives it back.
	packed bool
	// shared records that another process writes this case too. Catching up
	// before each command is then cheaper than folding it anew after a conflict.
	shared bool
}

// hold gives the entry a case, into which the stored events have just been folded.
func (e *entry) hold(file *casefile.Case, events []store.Event) {
	if len(events) == file.Seq() {
		e.bytes, e.log = bytesPerCase, flatLog{}
	}
	for _, event := range events {
		e.bytes += bytesPerEvent + len(event.Fact) + len(event.Payload)
	}
	if e.file, e.packed = file, false; e.isLong() {
		e.log = flatLog{}
	} else {
		e.log.add(events)
	}
}

func (e *entry) isLong() bool { return e.bytes > maxShortBytes }

func (e *entry) pack() *entry {
	e.log.pack()
	e.file, e.packed = nil, true
	return e
}

// weight estimates the entry's memory.
func (e *entry) weight() int {
	weight := bytesPerEntry + cap(e.log.packed) + cap(e.log.loose)
	if e.file != nil {
		weight += e.bytes
	}
	return weight
}
