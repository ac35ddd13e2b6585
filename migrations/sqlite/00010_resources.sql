-- +goose Up

CREATE TABLE resources (
    key       TEXT PRIMARY KEY,
    capacity  INTEGER NOT NULL,
    available INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The units in use: one for each resource that a started execution needs. It follows from the log.
CREATE TABLE holds (
    case_id   TEXT NOT NULL,
    execution INTEGER NOT NULL,
    resource  TEXT NOT NULL,
    PRIMARY KEY (case_id, execution, resource)
) STRICT, WITHOUT ROWID;
CREATE INDEX holds_by_resource ON holds (resource);
