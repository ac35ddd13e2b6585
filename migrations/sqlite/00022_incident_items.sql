-- +goose Up

-- The row or instance of the execution that an incident is about.
ALTER TABLE incidents ADD COLUMN item TEXT NOT NULL DEFAULT '';
