package main

import (
	"context"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/app"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

type verifyCmd struct {
	Storage storageFlags `embed:""`
}

func (c *verifyCmd) Run(ctx context.Context, out streams) error {
	return c.Storage.withExistingStore(ctx, func(s *store.Store) error { return verify(ctx, s, out) })
}

func verify(ctx context.Context, s *store.Store, out streams) error {
	differences := 0
	report := func(id, what string) {
		differences++
		if id != "" {
			what = "case " + id + ": " + what
		}
		fmt.Fprintln(out.stdout, what)
	}
	services := app.New(s, app.Config{})
	checked, err := services.CaseLog.Verify(ctx, report)
	if err != nil {
		return err
	}
	if err := services.Files.Verify(ctx, func(what string) { report("", what) }); err != nil {
		return err
	}
	fmt.Fprintf(out.stdout, "Cases checked: %d. Differences: %d.\n", checked, differences)
	if differences > 0 {
		return errReported
	}
	return nil
}
