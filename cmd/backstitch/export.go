package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// standardStream stands for stdout or stdin in place of a file's name.
const standardStream = "-"

type exportCmd struct {
	File    string       `arg:"" help:"The file to make, or - for the standard output."`
	Storage storageFlags `embed:""`
}

func (c *exportCmd) Run(ctx context.Context, out streams) error {
	return c.Storage.withExistingStore(ctx, func(s *store.Store) (err error) {
		var rows int64
		export := func(file io.Writer) (err error) {
			bar := newProgress(out.stderr, "Exporting", false)
			defer bar.end()
			rows, err = s.Dump(ctx, file, bar.show)
			return orInterrupted(ctx, err)
		}
		if c.File == standardStream {
			return export(out.stdout)
		}
		if err := createWhole(c.File, export); err != nil {
			return err
		}
		fmt.Fprintf(out.stdout,
			"Exported %d rows to %s. It holds secrets: keep it as safe as the store.\n", rows, c.File)
		return nil
	})
}

// orInterrupted replaces whatever a database's driver makes of a signal.
func orInterrupted(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return errors.New("interrupted before it was done")
	}
	return err
}

// createWhole makes a new file that only its owner can read. The file has
// its name only once it is whole and on the disk.
func createWhole(path string, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists: choose another name, or remove it first", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = file.Sync()
	}
	err = errors.Join(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync() // not every system can
		return folder.Close()
	}
	return nil
}
