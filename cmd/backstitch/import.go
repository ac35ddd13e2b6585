package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

type importCmd struct {
	File    string       `arg:"" help:"The export, or - for the standard input."`
	Storage storageFlags `embed:""`
}

func (c *importCmd) Run(ctx context.Context, out streams) (err error) {
	file := os.Stdin
	if c.File != standardStream {
		if file, err = os.Open(c.File); err != nil {
			return err
		}
		defer file.Close()
	}
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return c.Storage.withStore(ctx, func(s *store.Store) error {
		bar := newProgress(out.stderr, "Importing", true)
		err := s.Restore(ctx, &watchedReader{Reader: file, size: info.Size(), progress: bar.show})
		bar.end()
		if err != nil {
			return orInterrupted(ctx, err)
		}
		fmt.Fprintln(out.stdout, "Imported. Checking it against its event log.")
		return verify(ctx, s, out)
	})
}

type watchedReader struct {
	io.Reader
	read, size int64
	progress   func(done, total int64)
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.read += int64(n)
	r.progress(r.read, r.size)
	return n, err
}
