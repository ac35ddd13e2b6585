-- +goose Up

-- A batch's status may now also be previewing or stopped.

-- The first of the batches that were previewed again to give this one. Empty for that first one.
ALTER TABLE batches ADD COLUMN origin TEXT NOT NULL DEFAULT '';
-- How many cases its preview has to look at, has looked at, and has taken.
ALTER TABLE batches ADD COLUMN candidates INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN examined INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN selected INTEGER NOT NULL DEFAULT 0;
ALTER TABLE batches ADD COLUMN stopped_by TEXT NOT NULL DEFAULT '';
ALTER TABLE batches ADD COLUMN stopped_at INTEGER;

-- JSON, or empty: the values before and after, and those that were worked out for the case.
ALTER TABLE batch_cases ADD COLUMN changes TEXT NOT NULL DEFAULT '';
ALTER TABLE batch_cases ADD COLUMN given TEXT NOT NULL DEFAULT '';

-- The candidates of a batch that a job is previewing. They go when that ends.
CREATE TABLE batch_parts (
    batch_id   TEXT NOT NULL REFERENCES batches (id),
    earlier    INTEGER NOT NULL, -- how many the earlier parts have
    candidates TEXT NOT NULL, -- JSON: ids of cases and numbers of incidents
    PRIMARY KEY (batch_id, earlier)
) STRICT;
