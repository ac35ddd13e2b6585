-- +goose Up

-- The inbox counts its groups, and finds the newest of each, from this index alone.
CREATE INDEX incidents_by_group ON incidents (status, definition, activity, code, opened_at, case_id, number, definition_version);
