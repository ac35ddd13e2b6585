-- +goose Up

CREATE INDEX open_cases ON cases (definition, case_id) WHERE status NOT IN ('completed', 'cancelled');

-- Copies of documents, so that a rule can pick among cases without folding their logs.
CREATE TABLE documents (
    case_id TEXT COLLATE "C" PRIMARY KEY,
    seq     INTEGER NOT NULL, -- the event that it is as of, or 0 if the case's commands keep it current
    fields  TEXT NOT NULL -- JSON
);

-- A signal is kept until every case has been offered it.
CREATE TABLE signals (
    id        TEXT COLLATE "C" PRIMARY KEY,
    name      TEXT NOT NULL,
    data      TEXT NOT NULL, -- JSON
    raised_by TEXT NOT NULL,
    raised_at BIGINT NOT NULL,
    -- The last case that has been offered it.
    definition TEXT NOT NULL,
    case_id    TEXT NOT NULL
);

-- The rest follows from the log, except for what is marked as an operator's.

CREATE TABLE firings (
    case_id            TEXT COLLATE "C" NOT NULL,
    number             INTEGER NOT NULL,
    case_key           TEXT NOT NULL,
    definition         TEXT COLLATE "C" NOT NULL,
    definition_version INTEGER NOT NULL,
    rule               TEXT COLLATE "C" NOT NULL,
    error              TEXT NOT NULL, -- empty if it fired
    fired_at           BIGINT NOT NULL,
    PRIMARY KEY (case_id, number)
);
CREATE INDEX firings_by_rule ON firings (definition, rule, fired_at, case_id, number);

CREATE TABLE notifications (
    case_id            TEXT COLLATE "C" NOT NULL,
    number             INTEGER NOT NULL,
    case_key           TEXT NOT NULL,
    definition         TEXT NOT NULL,
    definition_version INTEGER NOT NULL,
    rule               TEXT NOT NULL,
    audience           TEXT COLLATE "C" NOT NULL, -- a role or a group
    message            TEXT NOT NULL,
    sent_at            BIGINT NOT NULL,
    dismissed_by       TEXT NOT NULL, -- an operator's; empty until then
    PRIMARY KEY (case_id, number)
);
CREATE INDEX notifications_by_time ON notifications (sent_at, case_id, number);
CREATE INDEX new_notifications ON notifications (audience, sent_at) WHERE dismissed_by = '';

CREATE TABLE precedents (
    case_id            TEXT COLLATE "C" NOT NULL,
    incident           INTEGER NOT NULL,
    case_key           TEXT NOT NULL,
    definition         TEXT COLLATE "C" NOT NULL,
    definition_version INTEGER NOT NULL,
    activity           TEXT NOT NULL,
    code               TEXT NOT NULL,
    problem            TEXT NOT NULL, -- JSON: values with their types
    remedy             TEXT NOT NULL, -- empty if it took no plan
    point_activity     TEXT NOT NULL,
    note               TEXT NOT NULL,
    outcome            TEXT NOT NULL,
    resolved_at        BIGINT NOT NULL,
    -- An operator's.
    annotation   TEXT NOT NULL,
    annotated_by TEXT NOT NULL,
    retired_at   BIGINT,
    PRIMARY KEY (case_id, incident)
);
CREATE INDEX precedents_by_age ON precedents (definition, resolved_at);
