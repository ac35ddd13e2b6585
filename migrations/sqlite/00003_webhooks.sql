-- +goose Up

CREATE TABLE webhooks (
    id         TEXT PRIMARY KEY,
    url        TEXT NOT NULL,
    types      TEXT NOT NULL, -- JSON; an empty list means all
    secret     TEXT NOT NULL, -- not hashed, because it signs
    created_by TEXT NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

-- One notice on its way to one webhook. webhook_id is no foreign key, because
-- every command would then lock the webhook's row.
CREATE TABLE deliveries (
    number          INTEGER PRIMARY KEY AUTOINCREMENT, -- the order within a case
    id              TEXT NOT NULL UNIQUE,
    webhook_id      TEXT NOT NULL,
    case_id         TEXT NOT NULL,
    case_key        TEXT NOT NULL,
    definition      TEXT NOT NULL,
    type            TEXT NOT NULL,
    data            TEXT NOT NULL, -- JSON, with the case's values
    created_at      INTEGER NOT NULL,
    status          TEXT NOT NULL,
    attempts        INTEGER NOT NULL,
    last_error      TEXT NOT NULL,
    last_attempt_at INTEGER,
    next_attempt_at INTEGER,
    job_id          INTEGER NOT NULL, -- the job that claimed it last, or 0
    claimed_until   INTEGER -- set while it is being sent
) STRICT;
CREATE INDEX deliveries_in_line ON deliveries (case_id, webhook_id, number) WHERE status <> 'delivered';
CREATE INDEX deliveries_by_case ON deliveries (case_id, number);
CREATE INDEX deliveries_by_status ON deliveries (status, number);
