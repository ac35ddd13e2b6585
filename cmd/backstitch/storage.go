package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/backstitch-bpm/backstitch/internal/store"
)

// storageFlags is embedded by every command that opens the store.
type storageFlags struct {
	Data        string `placeholder:"DIR" help:"Keep the data in SQLite in this folder. The default is ./backstitch-data."`
	DatabaseURL string `name:"database-url" placeholder:"URL" help:"Keep the data in this PostgreSQL database instead."`
}

// withStore opens the store for as long as use runs.
func (f storageFlags) withStore(ctx context.Context, use func(*store.Store) error) error {
	return f.open(ctx, store.Config{}, use)
}

// withExistingStore is for a command that would pass off a mistyped place as a store with nothing in it.
func (f storageFlags) withExistingStore(ctx context.Context, use func(*store.Store) error) error {
	return f.open(ctx, store.Config{AsItIs: true}, use)
}

func (f storageFlags) open(ctx context.Context, cfg store.Config, use func(*store.Store) error) error {
	cfg.DataDir = f.Data
	cfg.DatabaseURL = f.DatabaseURL
	if f.DatabaseURL == "" {
		cfg.DataDir = cmp.Or(f.Data, "backstitch-data")
	} else if f.Data != "" {
		return errors.New("give --data (BACKSTITCH_DATA) or --database-url (BACKSTITCH_DATABASE_URL), not both")
	}
	s, err := store.Open(ctx, cfg)
	if err != nil {
		return err
	}
	return errors.Join(use(s), s.Close())
}
