-- +goose Up

-- Set for a version whose reads and effects an earlier importer may have guessed. A server reviews each before it serves.
ALTER TABLE definitions ADD COLUMN unreviewed INTEGER NOT NULL DEFAULT 0;

UPDATE definitions SET unreviewed = TRUE WHERE key IN (SELECT key FROM imports);
