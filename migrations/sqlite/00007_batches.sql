-- +goose Up

-- One remedy for many cases, approved once.
CREATE TABLE batches (
    id          TEXT PRIMARY KEY,
    status      TEXT NOT NULL, -- proposed, approved or rejected
    request     TEXT NOT NULL, -- JSON
    four_eyes   INTEGER NOT NULL,
    proposed_by TEXT NOT NULL,
    proposed_at INTEGER NOT NULL,
    decided_by  TEXT NOT NULL,
    decided_at  INTEGER,
    note        TEXT NOT NULL
) STRICT;

-- What a batch does with one case. A row leaves the status ready once, and
-- becomes applied only in the transaction that appends the case's events.
CREATE TABLE batch_cases (
    batch_id           TEXT NOT NULL REFERENCES batches (id),
    number             INTEGER NOT NULL,
    case_id            TEXT NOT NULL,
    case_key           TEXT NOT NULL,
    definition         TEXT NOT NULL,
    definition_version INTEGER NOT NULL,
    status             TEXT NOT NULL,
    detail             TEXT NOT NULL,
    incidents          TEXT NOT NULL, -- JSON: those that were selected
    seq                INTEGER NOT NULL, -- of the case's last event when it was previewed
    digest             TEXT NOT NULL, -- of the plans that were previewed
    effect             TEXT NOT NULL, -- JSON: their outline, with no values
    plan               INTEGER NOT NULL, -- 0 until it is applied
    PRIMARY KEY (batch_id, number)
) STRICT;
CREATE INDEX batch_cases_by_status ON batch_cases (batch_id, status, number);
CREATE INDEX batch_cases_by_case ON batch_cases (case_id);

-- For a batch that selects the cases in which an activity committed during some time.
CREATE INDEX commits_by_time ON events (occurred_at) WHERE type = 'activity.committed';
