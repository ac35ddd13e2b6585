-- +goose Up

-- An index of the fields by which cases have been chosen. No command writes it:
-- it is brought up to date from the log before it is read.
CREATE TABLE field_values (
    case_id    TEXT COLLATE "C" NOT NULL,
    field      TEXT COLLATE "C" NOT NULL,
    definition TEXT COLLATE "C" NOT NULL,
    seq        INTEGER NOT NULL, -- the event that the row is as of
    sort_key   TEXT COLLATE "C" NOT NULL, -- sorts as the value does; empty if there is none
    PRIMARY KEY (case_id, field)
);
CREATE INDEX field_values_by_key ON field_values (definition, field, sort_key);

-- The transaction that stored an event, by which the latest events are found, as by SQLite's rowid.
-- It is not exported. A block range index gets no entry for a new row, so a commit does not pay for it.
ALTER TABLE events ADD COLUMN stored_in BIGINT;
ALTER TABLE events ALTER COLUMN stored_in SET DEFAULT pg_current_xact_id()::text::bigint;
CREATE INDEX events_by_transaction ON events USING brin (stored_in) WITH (pages_per_range = 32, autosummarize = on);
