package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

func TestOpensThatRaceAllSucceed(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		var group sync.WaitGroup
		for range 6 {
			group.Go(func() {
				s, err := store.Open(t.Context(), cfg)
				if err == nil {
					err = errors.Join(s.Ping(t.Context()), s.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
	})
}

func TestOpenRefusesANewerSchema(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		const future = "INSERT INTO schema_versions (version_id, is_applied) VALUES (9999, true)"
		if err := storetest.Open(t, cfg).Exec(t.Context(), future); err != nil {
			t.Fatal(err)
		}
		if _, err := store.Open(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), "newer Backstitch") {
			t.Errorf("got %v", err)
		}
	})
}

func TestOpenExplainsABadConfig(t *testing.T) {
	empty := t.TempDir()
	file := filepath.Join(empty, "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for want, cfg := range map[string]store.Config{
		"either a data folder":       {},
		"cannot use the data folder": {DataDir: filepath.Join(file, "data")},
		"URL is not valid":           {DatabaseURL: "postgres://user:hunter2%zz@/db"},
		"cannot reach PostgreSQL":    {DatabaseURL: "postgres://user:hunter2@/db?host=" + empty},
	} {
		_, err := store.Open(t.Context(), cfg)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no password", err, want)
		}
	}
}

func TestDataFolderMayHaveAnyName(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "100% of #1")
	storetest.Open(t, store.Config{DataDir: dir})
	if file, err := os.Stat(filepath.Join(dir, "backstitch.db")); err != nil || file.Size() == 0 {
		t.Errorf("the database is elsewhere: %v", err)
	}
}

func TestBothDatabasesAgreeOnKeysAndTimes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, cfg store.Config) {
		s := storetest.Open(t, cfg)
		at := store.At(time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.FixedZone("", 3600)))
		add := func(name, hash string) error {
			return s.Tokens.Add(t.Context(), store.Token{Name: name, SecretHash: hash, Groups: []string{}, CreatedAt: at})
		}
		if err := errors.Join(add("a", "1"), add("B", "2"), add("_c", "3")); err != nil {
			t.Fatal(err)
		}
		for _, err := range []error{add("a", "4"), add("d", "1")} {
			if !errors.Is(err, store.ErrDuplicate) {
				t.Errorf("a repeated key gave %v", err)
			}
		}
		tokens, err := s.Tokens.List(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, token := range tokens {
			names = append(names, token.Name)
			if token.CreatedAt != at || !token.RevokedAt.IsZero() {
				t.Errorf("times read back as %v and %v", token.CreatedAt, token.RevokedAt)
			}
		}
		if !slices.Equal(names, []string{"B", "_c", "a"}) {
			t.Errorf("sorted as %v", names)
		}
	})
}
