-- +goose Up

-- These keep the cost of the inbox and its search apart from the number of
-- incidents. They follow from the log and are written in its transactions.

CREATE INDEX incidents_by_group ON incidents (status, definition, activity, code, opened_at, case_id, number);

-- How many incidents each group has. An empty group has no row.
CREATE TABLE incident_groups (
    status     TEXT COLLATE "C" NOT NULL,
    definition TEXT COLLATE "C" NOT NULL,
    activity   TEXT COLLATE "C" NOT NULL,
    code       TEXT COLLATE "C" NOT NULL,
    incidents  BIGINT NOT NULL,
    PRIMARY KEY (status, definition, activity, code)
);

-- The words by which a search finds each incident.
CREATE TABLE incident_words (
    case_id   TEXT COLLATE "C" NOT NULL,
    number    INTEGER NOT NULL,
    word      TEXT COLLATE "C" NOT NULL,
    status    TEXT COLLATE "C" NOT NULL,
    opened_at BIGINT NOT NULL,
    PRIMARY KEY (case_id, number, word)
);
CREATE INDEX incident_words_by_word ON incident_words (status, word, opened_at, case_id, number);
