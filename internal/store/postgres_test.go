package store_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/backstitch-bpm/backstitch/internal/store"
	"github.com/backstitch-bpm/backstitch/internal/store/storetest"
)

type wake struct {
	Case string `json:"case"`
}

func (wake) Kind() string { return "wake" }

// withSetting returns a store's configuration with a setting of its URL changed.
func withSetting(t *testing.T, cfg store.Config, name string, change func(was string) string) store.Config {
	t.Helper()
	address, err := url.Parse(cfg.DatabaseURL)
	if err != nil {
		t.Fatal(err)
	}
	query := address.Query()
	query.Set(name, change(query.Get(name)))
	address.RawQuery = query.Encode()
	return store.Config{DatabaseURL: address.String()}
}

// neighbour returns a schema with River's tables and a job, and none of a store's.
func neighbour(t *testing.T) (cfg store.Config, schema string) {
	t.Helper()
	cfg = storetest.Postgres(t)
	if err := storetest.Open(t, cfg).Jobs.Add(t.Context(), store.Job{Args: wake{"theirs"}}); err != nil {
		t.Fatal(err)
	}
	storetest.OpenRaw(t, cfg).Exec(`DO $$ DECLARE name TEXT; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename NOT LIKE 'river%' LOOP
			EXECUTE format('DROP TABLE IF EXISTS %I CASCADE', name);
		END LOOP; END $$`)
	withSetting(t, cfg, "search_path", func(was string) string { schema = was; return was })
	return cfg, schema
}

func expectJob(t *testing.T, cfg store.Config, want string) {
	t.Helper()
	if got := storetest.OpenRaw(t, cfg).Rows("SELECT args ->> 'case' FROM river_job"); len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("got the jobs %v, want one for %s", got, want)
	}
}

func TestAnotherApplicationsJobsAreLeftAlone(t *testing.T) {
	theirs, schema := neighbour(t)
	if _, err := store.Open(t.Context(), theirs); err == nil || !strings.Contains(err.Error(), "another application's River tables") {
		t.Errorf("a new store in their schema: %v", err)
	}

	ours := storetest.Postgres(t)
	s := storetest.Open(t, withSetting(t, ours, "search_path", func(was string) string { return was + "," + schema }))
	if err := s.Jobs.Add(t.Context(), store.Job{Args: wake{"ours"}}); err != nil {
		t.Fatal(err)
	}
	expectJob(t, ours, "ours")
	expectJob(t, theirs, "theirs")
}

func TestAStoreThatHasSharedAnothersTablesKeepsItsJobs(t *testing.T) {
	theirs, schema := neighbour(t)
	ours := storetest.Postgres(t)
	change := firstEvent("ours", "clerk")
	change.NewCase = new(store.Case)
	change.NewCase.CaseID, change.NewCase.StartedAt = "ours", store.At(time.Now())
	if err := storetest.Open(t, ours).Log.Append(t.Context(), change); err != nil {
		t.Fatal(err)
	}
	raw := storetest.OpenRaw(t, ours)
	raw.Exec(`DO $$ DECLARE name TEXT; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE 'river%' LOOP
			EXECUTE format('DROP TABLE IF EXISTS %I CASCADE', name);
		END LOOP; END $$; DROP TYPE river_job_state CASCADE`)
	raw.Exec("INSERT INTO " + schema + `.river_job (kind, args, max_attempts) VALUES ('wake', '{"case": "ours"}', 25)`)

	for range 2 {
		storetest.Open(t, withSetting(t, ours, "search_path", func(was string) string { return was + "," + schema }))
		expectJob(t, ours, "ours")
		expectJob(t, theirs, "theirs")
	}
}

func TestTheURLSetsTheSizeOfThePool(t *testing.T) {
	cfg := storetest.Postgres(t)
	sized := func(size string) store.Config {
		return withSetting(t, cfg, "pool_max_conns", func(string) string { return size })
	}
	if got := storetest.Open(t, sized("5")).PoolSize(); got != 5 {
		t.Errorf("got %d connections", got)
	}
	if _, err := store.Open(t.Context(), sized("1")); err == nil || !strings.Contains(err.Error(), "at least 4") {
		t.Errorf("with one connection: %v", err)
	}
}
