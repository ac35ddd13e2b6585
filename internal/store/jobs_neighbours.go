package store

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// Another application may keep River's tables on PostgreSQL's search path. They must not be shared:
// whoever leads River discards the jobs that run longer than its own, and deletes the finished ones.

// refuseTakenSchema keeps a new store out of a schema that has River's tables already.
func refuseTakenSchema(ctx context.Context, db *sql.DB) error {
	const query = `SELECT current_schema() FROM pg_tables WHERE schemaname = current_schema()
		HAVING bool_or(tablename = 'river_job') AND NOT bool_or(tablename = 'schema_versions')`
	taken, err := queryTexts(ctx, db, query)
	if err != nil || len(taken) == 0 {
		return err
	}
	return fmt.Errorf("the schema %q has another application's River tables: "+
		"create a schema for Backstitch, and add search_path=NAME to the database URL", taken[0])
}

// neighbours are the schemas further along the search path that have River's tables.
type neighbours struct {
	own    string
	others []string
}

func findNeighbours(ctx context.Context, db *sql.DB) (n neighbours, err error) {
	if err := db.QueryRowContext(ctx, "SELECT current_schema()").Scan(&n.own); err != nil {
		return n, err
	}
	n.others, err = queryTexts(ctx, db, `SELECT schemaname FROM pg_tables
		WHERE tablename = 'river_job' AND schemaname = ANY (current_schemas(FALSE)) AND schemaname <> current_schema()`)
	return n, err
}

// schemaToMigrate is empty unless River would take another's tables for the store's.
func (n neighbours) schemaToMigrate() string {
	if len(n.others) == 0 {
		return ""
	}
	return n.own
}

// takeBackJobs moves the unfinished jobs of a store that has shared a neighbour's tables into its own.
// A job is known by the id that it is about.
func (n neighbours) takeBackJobs(ctx context.Context, db *sql.DB) error {
	const move = `WITH moved AS (
			DELETE FROM %s WHERE finalized_at IS NULL AND (
				args ->> 'case' IN (SELECT case_id FROM cases) OR
				args ->> 'id' IN (SELECT id FROM signals) OR args ->> 'batch' IN (SELECT id FROM batches))
			RETURNING kind, queue, args, max_attempts, scheduled_at),
		released AS (
			UPDATE deliveries SET job_id = 0, claimed_until = NULL WHERE status <> 'delivered' AND EXISTS (SELECT FROM moved))
		INSERT INTO river_job (kind, queue, args, max_attempts, scheduled_at, state) SELECT *, 'scheduled' FROM moved`
	for _, schema := range n.others {
		table := pgx.Identifier{schema, "river_job"}.Sanitize()
		var mayHaveShared bool
		if err := db.QueryRowContext(ctx, "SELECT has_table_privilege($1, 'DELETE')", table).Scan(&mayHaveShared); err != nil {
			return err
		}
		if !mayHaveShared {
			continue
		}
		if _, err := db.ExecContext(ctx, fmt.Sprintf(move, table)); err != nil {
			return fmt.Errorf("move the jobs out of %s: %w", table, err)
		}
	}
	return nil
}

func queryTexts(ctx context.Context, db *sql.DB, query string) (texts []string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	err = scanEach(rows, func(rows *sql.Rows) error {
		texts = append(texts, "")
		return rows.Scan(&texts[len(texts)-1])
	})
	return texts, err
}
