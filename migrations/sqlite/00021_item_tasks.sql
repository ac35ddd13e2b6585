-- +goose Up

-- An activity may have a task for each row of a table. Those that are not started differ by their places in it.
CREATE TEMPORARY TABLE old_tasks AS SELECT * FROM tasks;
DROP TABLE tasks;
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
    item               TEXT NOT NULL DEFAULT '',
    place              INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (case_id, kind, node, execution, place)
) STRICT, WITHOUT ROWID;
INSERT INTO tasks SELECT *, '', 0 FROM old_tasks;
DROP TABLE old_tasks;
CREATE INDEX tasks_by_age ON tasks (kind, since, case_id, node, execution, place);
CREATE INDEX tasks_by_group ON tasks (kind, group_name, since, case_id, node, execution, place);
CREATE INDEX tasks_by_assignee ON tasks (kind, assignee, since, case_id, node, execution, place) WHERE assignee <> '';
CREATE INDEX tasks_by_step ON tasks (definition, node, case_id);
