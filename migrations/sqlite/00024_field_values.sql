-- +goose Up

-- An index of the fields by which cases have been chosen. No command writes it:
-- it is brought up to date from the log before it is read.
CREATE TABLE field_values (
    case_id    TEXT NOT NULL,
    field      TEXT NOT NULL,
    definition TEXT NOT NULL,
    seq        INTEGER NOT NULL, -- the event that the row is as of
    sort_key   TEXT NOT NULL, -- sorts as the value does; empty if there is none
    PRIMARY KEY (case_id, field)
) STRICT, WITHOUT ROWID;
CREATE INDEX field_values_by_key ON field_values (definition, field, sort_key);
