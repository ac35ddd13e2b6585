package store_test

import (
	"errors"
	"testing"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestAnImportReplacesOnlyTheRevisionThatItWasMadeFrom(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		definitions := storetest.Open(t, cfg).Definitions
		for _, step := range []struct {
			revision int
			overlay  string
			want     error
		}{{1, "first", nil}, {1, "late", store.ErrConflict}, {2, "second", nil}, {2, "late", store.ErrConflict}} {
			next := store.Import{Key: "p", File: []byte("<definitions/>"), Overlay: step.overlay, Revision: step.revision}
			err := definitions.AddImports(t.Context(), store.ImportChange{Imports: []store.Import{next}}, nil)
			if !errors.Is(err, step.want) {
				t.Fatalf("%+v: got %v", step, err)
			}
		}
		if stored, err := definitions.Import(t.Context(), "p"); err != nil || stored.Overlay != "second" {
			t.Errorf("got %+v, %v", stored, err)
		}
	})
}
