package files

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/backstitch-bpm/backstitch/internal/accounts"
	"github.com/backstitch-bpm/backstitch/internal/problem"
	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/versioning"
)

const (
	maxNameBytes = 255
	// slack is added to a file's time, so that an upload which is repeated at once changes nothing.
	slack = time.Hour
	// uploadTime ends an upload long before its first chunks could be taken for left over.
	uploadTime  = 4 * time.Hour
	discardTime = time.Minute
)

// ErrTooLarge refuses a file of more than [MaxBytes].
var ErrTooLarge = problem.New(problem.TooLarge, "The file is over the limit of %d MB.", MaxBytes>>20)

// Upload is a file on its way in.
type Upload struct {
	Name string
	// MediaType is what the sender says it is. If that tells nothing, the content decides.
	MediaType string
	// Size is what the sender has announced, if anything. It serves only to refuse early.
	Size    int64
	Content io.Reader
}

// Upload stores a file. It is safe to repeat: the same caller, name, type and content give the same id.
func (s *Service) Upload(ctx context.Context, actor accounts.Actor, u Upload) (none versioning.Attachment, err error) {
	if err := actor.Require(accounts.DoTasks); err != nil {
		return none, err
	}
	name, err := plainName(u.Name)
	if err != nil {
		return none, err
	}
	if u.Size > MaxBytes {
		return none, ErrTooLarge
	}
	if !s.uploads.TryAcquire(1) {
		return none, problem.New(problem.Unavailable, "Too many files are being uploaded. Try again shortly.")
	}
	defer s.uploads.Release(1)
	ctx, cancel := context.WithTimeout(ctx, uploadTime)
	defer cancel()

	in := &arrival{Service: s, chunk: store.FileChunk{Upload: rand.Text()}}
	defer in.discardUnlessKept(ctx)
	file, err := in.receive(ctx, u)
	if err != nil {
		return none, err
	}
	file.Name = name
	file.UploadedBy = actor.ID
	file.ID = idOf(file)
	if err := in.finish(ctx, file); err != nil {
		return none, err
	}
	return attachmentOf(file), nil
}

// arrival is one upload while it is stored. A file of less than a chunk takes a single transaction.
type arrival struct {
	*Service
	// chunk is the latest. Those before it have been sent to the store.
	chunk  store.FileChunk
	isKept bool
}

// receive stores all but the last chunk, and returns what the content says of the file.
func (in *arrival) receive(ctx context.Context, u Upload) (file store.UploadedFile, err error) {
	hash := sha256.New()
	buffer := make([]byte, chunkBytes)
	for {
		if in.chunk.Bytes, err = fill(buffer, u.Content); err != nil {
			return file, err
		}
		in.chunk.StoredAt = in.now()
		if in.chunk.Number == 0 {
			file.MediaType = mediaType(u.MediaType, in.chunk.Bytes)
		}
		hash.Write(in.chunk.Bytes)
		file.Size += int64(len(in.chunk.Bytes))
		switch {
		case file.Size == 0:
			return file, problem.New(problem.InvalidRequest, "The file is empty.")
		case file.Size > MaxBytes:
			return file, ErrTooLarge
		case len(in.chunk.Bytes) < chunkBytes:
			file.SHA256 = hex.EncodeToString(hash.Sum(nil))
			return file, nil
		}
		full := in.chunk
		in.chunk.Number++
		if err := in.inTurn(ctx, func() error { return in.store.Files.AddChunk(ctx, full) }); err != nil {
			return file, err
		}
	}
}

func (in *arrival) finish(ctx context.Context, file store.UploadedFile) error {
	enough := store.At(in.now().Add(unusedLife))
	file.KeptUntil = store.At(enough.Add(slack))
	return in.inTurn(ctx, func() error {
		isNew, err := in.store.Files.Add(ctx, file, in.chunk, enough)
		in.isKept = isNew && err == nil
		return err
	})
}

// discardUnlessKept deletes the chunks of an upload that failed, or whose content was there already.
// It goes on when ctx has ended. What it cannot delete is left to [Service.ForgetUnused].
func (in *arrival) discardUnlessKept(ctx context.Context) {
	if in.isKept {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), discardTime)
	defer cancel()
	for number := range in.chunk.Number {
		if in.inTurn(ctx, func() error { return in.store.Files.DropChunk(ctx, in.chunk.Upload, number) }) != nil {
			return
		}
	}
}

func (s *Service) inTurn(ctx context.Context, write func() error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	return write()
}

// fill returns less than the whole buffer only at the end of the content. [io.ReadFull]
// would not do: it reports that end with the same error as a body that was cut off.
func fill(buffer []byte, content io.Reader) ([]byte, error) {
	for filled := 0; filled < len(buffer); {
		n, err := content.Read(buffer[filled:])
		filled += n
		switch {
		case err == io.EOF: // one that is wrapped is a cut
			return buffer[:filled], nil
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, problem.New(problem.RequestTimeout, "The file did not arrive in time.")
		case err != nil:
			return nil, problem.New(problem.BadRequest, "The file was cut off.")
		}
	}
	return buffer, nil
}

func idOf(f store.UploadedFile) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", f.UploadedBy, f.Name, f.MediaType, f.SHA256))
	return store.FileIDPrefix + hex.EncodeToString(digest[:16])
}

// plainName drops any folders, and replaces the characters that could break a line or turn a name's end around.
func plainName(name string) (string, error) {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			return '_'
		}
		return r
	}, strings.TrimSpace(name))
	switch {
	case strings.Trim(name, ".") == "":
		return "", problem.InField(problem.InvalidRequest, "name", "Give the file a name, such as scan.pdf.")
	case len(name) > maxNameBytes:
		return "", problem.InField(problem.LimitExceeded, "name",
			"The file's name is over the limit of %d bytes.", maxNameBytes)
	}
	return name, nil
}

// mediaType returns the declared type without its parameters or, if that tells nothing, the one that the content has.
func mediaType(declared string, beginning []byte) string {
	kind, _, err := mime.ParseMediaType(declared)
	isDefault := kind == "application/octet-stream" || kind == "application/x-www-form-urlencoded" // the latter is curl's
	if err != nil || isDefault || !strings.Contains(kind, "/") || len(kind) > maxNameBytes {
		kind, _, _ = strings.Cut(http.DetectContentType(beginning), ";")
	}
	return kind
}
