-- +goose Up

CREATE TABLE definitions (
    key        TEXT NOT NULL,
    version    INTEGER NOT NULL,
    name       TEXT NOT NULL,
    source     TEXT NOT NULL, -- JSON
    warnings   TEXT NOT NULL, -- JSON
    created_by TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    PRIMARY KEY (key, version)
) STRICT;

-- The log is the truth. It is only ever appended to, and its key is the lock
-- between replicas: of two that write the same next event, one fails.
-- It has a rowid so that new rows go at the end. Kept in the order of their key,
-- rows this long would split a page at every few commits.
CREATE TABLE events (
    case_id      TEXT NOT NULL,
    seq          INTEGER NOT NULL,
    type         TEXT NOT NULL,
    actor        TEXT NOT NULL,
    on_behalf_of TEXT NOT NULL,
    occurred_at  INTEGER NOT NULL,
    recorded_at  INTEGER NOT NULL,
    fact         TEXT NOT NULL, -- JSON: the outline, with no values or notes
    payload      TEXT NOT NULL, -- JSON: values and notes, or empty
    PRIMARY KEY (case_id, seq)
) STRICT;

-- The next three tables serve the lists across cases. They follow from the log
-- and are written in its transactions.

CREATE TABLE cases (
    case_id            TEXT PRIMARY KEY,
    case_key           TEXT NOT NULL, -- may be empty
    definition         TEXT NOT NULL,
    definition_version INTEGER NOT NULL,
    driver             TEXT NOT NULL,
    status             TEXT NOT NULL,
    started_at         INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX cases_by_key ON cases (case_key, definition) WHERE case_key <> '';
CREATE INDEX cases_by_start ON cases (started_at, case_id);
CREATE INDEX cases_by_status ON cases (status, started_at, case_id);
CREATE INDEX cases_by_definition ON cases (definition, started_at, case_id);

CREATE TABLE incidents (
    case_id            TEXT NOT NULL,
    number             INTEGER NOT NULL,
    case_key           TEXT NOT NULL,
    definition         TEXT NOT NULL,
    definition_version INTEGER NOT NULL,
    status             TEXT NOT NULL,
    execution          INTEGER NOT NULL, -- 0 if there is none
    activity           TEXT NOT NULL,
    assignee           TEXT NOT NULL,
    code               TEXT NOT NULL,
    reason             TEXT NOT NULL, -- its beginning
    opened_at          INTEGER NOT NULL,
    resolved_at        INTEGER,
    kept               INTEGER NOT NULL, -- executions, by the plan that was made for it and resolved it
    redone             INTEGER NOT NULL,
    PRIMARY KEY (case_id, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX incidents_by_opening ON incidents (opened_at, case_id, number);
CREATE INDEX incidents_by_status ON incidents (status, opened_at, case_id, number);
CREATE INDEX incidents_by_resolution ON incidents (resolved_at) WHERE resolved_at IS NOT NULL;

-- What waits for someone: an activity, a choice or a compensation.
CREATE TABLE tasks (
    case_id            TEXT NOT NULL,
    kind               TEXT NOT NULL,
    node               TEXT NOT NULL,
    execution          INTEGER NOT NULL, -- 0 until it is started
    case_key           TEXT NOT NULL,
    definition         TEXT NOT NULL,
    definition_version INTEGER NOT NULL,
    group_name         TEXT NOT NULL,
    assignee           TEXT NOT NULL,
    since              INTEGER NOT NULL,
    PRIMARY KEY (case_id, kind, node, execution)
) STRICT, WITHOUT ROWID;
CREATE INDEX tasks_by_age ON tasks (kind, since, case_id, node, execution);
CREATE INDEX tasks_by_group ON tasks (kind, group_name, since, case_id, node, execution);
CREATE INDEX tasks_by_assignee ON tasks (kind, assignee, since, case_id, node, execution) WHERE assignee <> '';

-- The answers to requests that came with an idempotency key.
CREATE TABLE receipts (
    caller     TEXT NOT NULL,
    key        TEXT NOT NULL,
    request    TEXT NOT NULL, -- a digest
    status     INTEGER NOT NULL,
    answer     TEXT NOT NULL,
    case_id    TEXT NOT NULL, -- empty if it is about no case
    expires_at INTEGER NOT NULL,
    PRIMARY KEY (caller, key)
) STRICT;
CREATE INDEX receipts_by_expiry ON receipts (expires_at);
