package caselog

import (
	"slices"
	"sync"

	"github.com/backstitch-bpm/backstitch/internal/casefile"
	"github.com/backstitch-bpm/backstitch/internal/casefile/codec"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

const (
	// bytesPerEntry is what an entry weighs beyond its case.
	bytesPerEntry = 384
	// What a folded case weighs beyond the text of its events.
	bytesPerCase  = 3 << 10
	bytesPerEvent = 640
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
	// log and then tail are the packed events that file was folded from, unless the case is long.
	log  string
	tail []byte
	// packed says that the cache let go of file, and that log gives it back.
	packed bool
	// shared records that another process writes this case too. Catching up
	// before each command is then cheaper than folding it anew after a conflict.
	shared bool
}

// note takes account of the case's next event, which is stored as the row.
func (e *entry) note(event *casefile.Event, row store.Event) {
	if event.Seq == 1 {
		e.bytes = bytesPerCase
		e.forgetLog()
	}
	e.bytes += bytesPerEvent + len(row.Fact) + len(row.Payload)
	if e.isLong() {
		e.forgetLog()
	} else {
		e.tail = codec.AppendPacked(slices.Grow(e.tail, len(row.Fact)+len(row.Payload)), event)
	}
}

func (e *entry) forgetLog() {
	e.log = ""
	e.tail = nil
}

func (e *entry) isLong() bool { return e.bytes > maxShortBytes }

// pack lets go of the folded case, and keeps only its log.
func (e *entry) pack() *entry {
	e.log += string(e.tail)
	e.tail = nil
	e.file = nil
	e.packed = true
	return e
}

// weight estimates the entry's memory.
func (e *entry) weight() int {
	weight := bytesPerEntry + len(e.log) + cap(e.tail)
	if e.file != nil {
		weight += e.bytes
	}
	return weight
}
