-- +goose Up

CREATE TABLE resources (
    key       TEXT COLLATE "C" PRIMARY KEY,
    capacity  INTEGER NOT NULL,
    available BOOLEAN NOT NULL
);

-- The units in use: one for each resource that a started execution needs. It follows from the log.
CREATE TABLE holds (
    case_id   TEXT COLLATE "C" NOT NULL,
    execution INTEGER NOT NULL,
    resource  TEXT COLLATE "C" NOT NULL,
    PRIMARY KEY (case_id, execution, resource)
);
CREATE INDEX holds_by_resource ON holds (resource);
