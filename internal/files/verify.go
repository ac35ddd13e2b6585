package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

const filesPerPage = 500

// Verify reads every content once, and calls differs for each file whose bytes do not have its hash.
// It names ids, and never a file's name. It may run beside a server.
func (s *Service) Verify(ctx context.Context, differs func(what string)) error {
	var last store.UploadedFile
	isWhole := true
	for {
		page, err := s.store.Files.List(ctx, last, filesPerPage)
		if err != nil || len(page) == 0 {
			return err
		}
		for _, f := range page {
			if f.SHA256 != last.SHA256 {
				if isWhole, err = s.isWholeOrGone(ctx, f); err != nil {
					return err
				}
			}
			if !isWhole {
				differs("files: the bytes of " + f.ID + " are missing or damaged")
			}
			last = f
		}
	}
}

func (s *Service) isWholeOrGone(ctx context.Context, f store.UploadedFile) (bool, error) {
	hash := sha256.New()
	err := Download{attachmentOf(f), s.store}.Copy(ctx, hash)
	if !errors.Is(err, store.ErrNotFound) {
		return hex.EncodeToString(hash.Sum(nil)) == f.SHA256, err
	}
	still, err := s.store.Files.Find(ctx, []string{f.ID}) // it may have been removed while it was read
	return len(still) == 0, err
}
