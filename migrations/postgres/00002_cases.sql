-- +goose Up

CREATE TABLE definitions (
    key        TEXT COLLATE "C" NOT NULL,
    version    INTEGER NOT NULL,
    name       TEXT NOT NULL,
    source     TEXT NOT NULL, -- JSON
    warnings   TEXT NOT NULL, -- JSON
    created_by TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (key, version)
);

-- The log is the truth. It is only ever appended to, and its key is the lock
-- between replicas: of two that write the same next event, one fails.
CREATE TABLE events (
    case_id      TEXT COLLATE "C" NOT NULL,
    seq          INTEGER NOT NULL,
    type         TEXT NOT NULL,
    actor        TEXT NOT NULL,
    on_behalf_of TEXT NOT NULL,
    occurred_at  BIGINT NOT NULL,
    recorded_at  BIGINT NOT NULL,
    fact         TEXT NOT NULL, -- JSON: the outline, with no values or notes
    payload      TEXT NOT NULL, -- JSON: values and notes, or empty
    PRIMARY KEY (case_id, seq)
);

-- The next three tables serve the lists across cases. They follow from the log
-- and are written in its transactions.

CREATE TABLE cases (
    case_id            TEXT COLLATE "C" PRIMARY KEY,
    case_key           TEXT COLLATE "C" NOT NULL, -- may be empty
    definition         TEXT COLLATE "C" NOT NULL,
    definition_version INTEGER NOT NULL,
    driver             TEXT NOT NULL,
    status             TEXT NOT NULL,
    started_at         BIGINT NOT NULL
);
CREATE UNIQUE INDEX cases_by_key ON cases (case_key, definition) WHERE case_key <> '';
CREATE INDEX cases_by_start ON cases (started_at, case_id);
CREATE INDEX cases_by_status ON cases (status, started_at, case_id);
CREATE INDEX cases_by_definition ON cases (definition, started_at, case_id);

CREATE TABLE incidents (
    case_id            TEXT COLLATE "C" NOT NULL,
    number             INTEGER NOT NULL,
    case_key           TEXT COLLATE "C" NOT NULL,
    definition         TEXT COLLATE "C" NOT NULL,
    definition_version INTEGER NOT NULL,
    status             TEXT COLLATE "C" NOT NULL,
    execution          INTEGER NOT NULL, -- 0 if there is none
    activity           TEXT COLLATE "C" NOT NULL,
    assignee           TEXT NOT NULL,
    code               TEXT COLLATE "C" NOT NULL,
    reason             TEXT NOT NULL, -- its beginning
    opened_at          BIGINT NOT NULL,
    resolved_at        BIGINT,
    kept               INTEGER NOT NULL, -- executions, by the plan that was made for it and resolved it
    redone             INTEGER NOT NULL,
    PRIMARY KEY (case_id, number)
);
CREATE INDEX incidents_by_opening ON incidents (opened_at, case_id, number);
CREATE INDEX incidents_by_status ON incidents (status, opened_at, case_id, number);
CREATE INDEX incidents_by_resolution ON incidents (resolved_at) WHERE resolved_at IS NOT NULL;

-- What waits for someone: an activity, a choice or a compensation.
CREATE TABLE tasks (
    case_id            TEXT COLLATE "C" NOT NULL,
    kind               TEXT COLLATE "C" NOT NULL,
    node               TEXT COLLATE "C" NOT NULL,
    execution          INTEGER NOT NULL, -- 0 until it is started
    case_key           TEXT COLLATE "C" NOT NULL,
    definition         TEXT COLLATE "C" NOT NULL,
    definition_version INTEGER NOT NULL,
    group_name         TEXT COLLATE "C" NOT NULL,
    assignee           TEXT COLLATE "C" NOT NULL,
    since              BIGINT NOT NULL,
    PRIMARY KEY (case_id, kind, node, execution)
);
CREATE INDEX tasks_by_age ON tasks (kind, since, case_id, node, execution);
CREATE INDEX tasks_by_group ON tasks (kind, group_name, since, case_id, node, execution);
CREATE INDEX tasks_by_assignee ON tasks (kind, assignee, since, case_id, node, execution) WHERE assignee <> '';

-- The answers to requests that came with an idempotency key.
CREATE TABLE receipts (
    caller     TEXT COLLATE "C" NOT NULL,
    key        TEXT COLLATE "C" NOT NULL,
    request    TEXT NOT NULL, -- a digest
    status     INTEGER NOT NULL,
    answer     TEXT NOT NULL,
    case_id    TEXT COLLATE "C" NOT NULL, -- empty if it is about no case
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (caller, key)
);
CREATE INDEX receipts_by_expiry ON receipts (expires_at);
