-- +goose Up

-- The answers that engines' events got. They never expire, so that no
-- redelivery, however late, is taken for a new event.
CREATE TABLE hooks (
    digest  TEXT PRIMARY KEY, -- of the event's source and id
    case_id TEXT NOT NULL,
    answer  TEXT NOT NULL -- JSON
) STRICT, WITHOUT ROWID;
