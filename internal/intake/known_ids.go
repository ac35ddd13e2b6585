package intake

import (
	"crypto/sha256"
	"sync"

	"github.com/google/uuid"
)

// idsPerGeneration makes for at most 4 MB.
const idsPerGeneration = 28_000

type caseKey struct{ definition, key string }

// knownIDs remembers the ids of the cases that engines have lately named by their keys, which never change.
// It holds no pointers: a list of so many strings would take five times the memory, and slow every collection.
type knownIDs struct {
	mu sync.Mutex
	// When recent is full it becomes earlier. An id that is asked for moves back.
	recent, earlier map[[sha256.Size224]byte]uuid.UUID
}

func (k caseKey) digest() [sha256.Size224]byte {
	return sha256.Sum224([]byte(k.definition + "\x00" + k.key))
}

func (k *knownIDs) get(key caseKey) (id string, found bool) {
	digest := key.digest()
	k.mu.Lock()
	defer k.mu.Unlock()
	known, found := k.recent[digest]
	if !found {
		known, found = k.earlier[digest]
		if !found {
			return "", false
		}
		k.put(digest, known)
	}
	return known.String(), true
}

// add ignores an id that is not a UUID as [caselog.NewID] writes them.
func (k *knownIDs) add(key caseKey, id string) {
	if parsed, err := uuid.Parse(id); err == nil && parsed.String() == id {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.put(key.digest(), parsed)
	}
}

func (k *knownIDs) put(digest [sha256.Size224]byte, id uuid.UUID) {
	if k.recent == nil || len(k.recent) >= idsPerGeneration {
		k.earlier = k.recent
		k.recent = map[[sha256.Size224]byte]uuid.UUID{}
	}
	k.recent[digest] = id
}
