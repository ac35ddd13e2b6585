-- +goose Up

-- These keep the cost of the inbox and its search apart from the number of
-- incidents. They follow from the log and are written in its transactions.

CREATE INDEX incidents_by_group ON incidents (status, definition, activity, code, opened_at, case_id, number);

-- How many incidents each group has. An empty group has no row.
CREATE TABLE incident_groups (
    status     TEXT NOT NULL,
    definition TEXT NOT NULL,
    activity   TEXT NOT NULL,
    code       TEXT NOT NULL,
    incidents  INTEGER NOT NULL,
    PRIMARY KEY (status, definition, activity, code)
) STRICT, WITHOUT ROWID;

-- The words by which a search finds each incident.
CREATE TABLE incident_words (
    case_id   TEXT NOT NULL,
    number    INTEGER NOT NULL,
    word      TEXT NOT NULL,
    status    TEXT NOT NULL,
    opened_at INTEGER NOT NULL,
    PRIMARY KEY (case_id, number, word)
) STRICT, WITHOUT ROWID;
CREATE INDEX incident_words_by_word ON incident_words (status, word, opened_at, case_id, number);
