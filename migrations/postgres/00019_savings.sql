-- +goose Up
-- What the incident's plan has spared so far, against a rewind. The plans that are already here recorded none.
ALTER TABLE incidents ADD COLUMN saved_executions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE incidents ADD COLUMN saved_compensations INTEGER NOT NULL DEFAULT 0;
