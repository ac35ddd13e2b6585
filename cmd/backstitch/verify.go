package main

import (
	"context"
	"fmt"

	"github.com/backstitch-bpm/backstitch/internal/cases"
	"github.com/backstitch-bpm/backstitch/internal/store"
)

type verifyCmd struct {
	Storage storageFlags `embed:""`
}

func (c *verifyCmd) Run(ctx context.Context, out streams) error {
	return c.Storage.withStore(ctx, func(s *store.Store) error {
		differences := 0
		checked, err := cases.New(s, cases.Config{}).Verify(ctx, func(id, what string) {
			differences++
			if id != "" {
				what = "case " + id + ": " + what
			}
			fmt.Fprintln(out.stdout, what)
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(out.stdout, "Cases checked: %d. Differences: %d.\n", checked, differences)
		if differences > 0 {
			return errReported
		}
		return nil
	})
}
