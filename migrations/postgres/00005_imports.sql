-- +goose Up

-- What each imported definition was last made from. The file is kept so that a
-- changed overlay can be applied to it, and the overlay for the next file.
CREATE TABLE imports (
    key     TEXT COLLATE "C" PRIMARY KEY,
    file    BYTEA NOT NULL, -- BPMN, in whatever encoding it came
    overlay TEXT NOT NULL -- JSON
);
