-- +goose Up

-- The answers that engines' events got. They never expire, so that no
-- redelivery, however late, is taken for a new event. It has a rowid for the log's reason.
CREATE TABLE hooks (
    digest  TEXT PRIMARY KEY, -- of the event's source and id
    case_id TEXT NOT NULL,
    answer  TEXT NOT NULL -- JSON
) STRICT;
-- An erasure finds the answers that have inputs or outputs. Those to commits, which have none, cost it nothing.
CREATE INDEX hooks_with_values ON hooks (case_id) WHERE answer LIKE '%puts":%';
