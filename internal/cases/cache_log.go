package cases

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// flatLog is a copy of a case's stored events, as bytes that the garbage collector
// need not look into. It never leaves the process, so it has no format to keep.
type flatLog struct {
	// packed has the first events, compressed, and loose the rest.
	packed, loose []byte
	// size is that of them all with none compressed.
	size int
}

func textsOf(e *store.Event) [5]*string {
	return [...]*string{&e.Type, &e.Actor, &e.OnBehalfOf, &e.Fact, &e.Payload}
}

func timesOf(e *store.Event) [2]*store.Time { return [...]*store.Time{&e.OccurredAt, &e.RecordedAt} }

// add appends the events that come next.
func (l *flatLog) add(events []store.Event) {
	withScratch(func(flat []byte) []byte {
		for _, e := range events {
			for _, t := range timesOf(&e) {
				flat = binary.AppendVarint(flat, t.UnixMicro())
			}
			for _, text := range textsOf(&e) {
				flat = append(binary.AppendVarint(flat, int64(len(*text))), *text...)
			}
		}
		l.loose, l.size = append(l.loose, flat...), l.size+len(flat)
		return flat
	})
}

// events yields all that were added.
func (l *flatLog) events(caseID string) iter.Seq[store.Event] {
	return func(yield func(store.Event) bool) {
		withScratch(func(flat []byte) []byte {
			flat = l.whole(flat)
			texts, at := string(flat), 0
			number := func() int64 {
				n, size := binary.Varint(flat[at:])
				at += size
				return n
			}
			for e := (store.Event{CaseID: caseID, Seq: 1}); at < len(flat); e.Seq++ {
				for _, t := range timesOf(&e) {
					*t = store.At(time.UnixMicro(number()))
				}
				for _, text := range textsOf(&e) {
					size := int(number())
					*text, at = texts[at:at+size], at+size
				}
				if !yield(e) {
					break
				}
			}
			return flat
		})
	}
}

// pack compresses the loose events along with the others, whose words they repeat.
func (l *flatLog) pack() {
	if len(l.loose) == 0 {
		return
	}
	withScratch(func(flat []byte) []byte {
		flat = l.whole(slices.Grow(flat, l.size+s2.MaxEncodedLen(l.size)))
		l.packed, l.loose = bytes.Clone(s2.Encode(flat[l.size:cap(flat)], flat)), nil
		return flat
	})
}

// whole returns all the events with none compressed, in room if that is large enough.
func (l *flatLog) whole(room []byte) []byte {
	if room = slices.Grow(room, l.size); l.packed != nil {
		var err error
		if room, err = s2.Decode(room, l.packed); err != nil {
			panic(err) // it was encoded here, and nothing writes to it
		}
	}
	return append(room, l.loose...)
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// withScratch lends an empty buffer, and takes it back as it has grown.
func withScratch(use func([]byte) []byte) {
	buffer := scratch.Get().(*[]byte)
	*buffer = use((*buffer)[:0])
	scratch.Put(buffer)
}
