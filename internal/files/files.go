// Package files keeps the bytes of the values of type file. They are streamed into the database
// in chunks and out again, so no file is ever whole in memory.
//
// A file comes into a case in two steps. [Service.Upload] stores it and gives it an id. A command
// then names that id, and [Resolve] puts the server's own record in its place. An id is no secret
// and opens nothing: who may have a file is decided each time, by a [Right].
package files

import (
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 50 << 20
	// chunkBytes is what an upload holds in memory, and what a command may have to wait behind.
	chunkBytes = 256 << 10
	maxUploads = 64
	// unusedLife is how long a file stays that nothing uses.
	unusedLife = 24 * time.Hour
)

// Service stores files. Any number of services, in any number of processes, may share the store.
type Service struct {
	store *store.Store
	now   func() store.Time
	// uploads bounds those under way. They write in turns, so that together they take one connection.
	uploads, turn *semaphore.Weighted
}

// New returns a service on the store.
func New(s *store.Store, now func() store.Time) *Service {
	return &Service{store: s, now: now, uploads: semaphore.NewWeighted(maxUploads), turn: semaphore.NewWeighted(1)}
}

// Right reports whether a caller may have a file: read it, or attach it and so read it.
type Right func(store.UploadedFile) bool

// Any is the [Right] of a caller who is known to read every case.
func Any(store.UploadedFile) bool { return true }

// RightOf returns what an actor has apart from any task: every file if they may read cases, and else their own uploads.
func RightOf(actor accounts.Actor) Right {
	return func(f store.UploadedFile) bool { return actor.May(accounts.ReadCases) || f.UploadedBy == actor.ID }
}

// Download is a file that its caller may read.
type Download struct {
	versioning.Attachment
	store *store.Store
}

// Open returns a file. One that the caller has no right to is refused just as one that does not exist.
func Open(ctx context.Context, s *store.Store, id string, may Right) (Download, error) {
	found, err := s.Files.Find(ctx, []string{id})
	if err != nil {
		return Download{}, err
	}
	if f, exists := found[id]; exists && may(f) {
		return Download{attachmentOf(f), s}, nil
	}
	return Download{}, problem.New(problem.NotFound, "There is no file %.80q here that you may see.", id)
}

// Copy writes the file's bytes. It holds no connection to the database while w is slow.
func (d Download) Copy(ctx context.Context, w io.Writer) error {
	for number, left := 0, d.Size; left > 0; number++ {
		chunk, err := d.store.Files.Chunk(ctx, d.SHA256, number)
		if err != nil {
			return fmt.Errorf("read chunk %d of %s: %w", number, d.ID, err)
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
		left -= int64(len(chunk))
	}
	return nil
}

func attachmentOf(f store.UploadedFile) versioning.Attachment {
	return versioning.Attachment{ID: f.ID, Name: f.Name, Size: f.Size, MediaType: f.MediaType, SHA256: f.SHA256}
}

// ForgetUnused removes the files that nothing has used for a day, and what a crash left of uploads.
func (s *Service) ForgetUnused(ctx context.Context) error {
	now := s.now()
	if err := s.store.Files.RemoveUnused(ctx, now); err != nil {
		return err
	}
	loose, err := s.store.Files.LooseChunks(ctx, store.At(now.Add(-unusedLife)))
	if err != nil {
		return err
	}
	for _, chunk := range loose {
		if err := s.store.Files.DropChunk(ctx, chunk.Upload, chunk.Number); err != nil {
			return err
		}
	}
	return nil
}
