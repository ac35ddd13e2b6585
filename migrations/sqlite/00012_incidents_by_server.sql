-- +goose Up
-- Whether the server opened the incident by itself. Its code cannot say so, since a caller may choose any.
ALTER TABLE incidents ADD COLUMN by_server INTEGER NOT NULL DEFAULT 0;
