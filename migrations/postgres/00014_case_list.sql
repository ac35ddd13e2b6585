-- +goose Up

-- The case's name as the pages show it, with its letter case folded.
ALTER TABLE cases ADD COLUMN folded_name TEXT NOT NULL DEFAULT '';
-- JSON: the values of the fields that its definition lists. Empty if it has none.
ALTER TABLE cases ADD COLUMN listed TEXT NOT NULL DEFAULT '';

CREATE INDEX tasks_by_step ON tasks (definition, node, case_id);
