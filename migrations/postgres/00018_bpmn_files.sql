-- +goose Up

-- The BPMN files that versions were imported from. Many versions may share one.
CREATE TABLE bpmn_files (
    digest  TEXT COLLATE "C" PRIMARY KEY, -- SHA-256, in hex
    content BYTEA NOT NULL
);

-- Empty for a version that was written by hand, or imported before files were kept.
ALTER TABLE definitions ADD COLUMN file_digest TEXT NOT NULL DEFAULT '';

-- Each change raises it, so that none is made on top of a file or an overlay that has been replaced.
ALTER TABLE imports ADD COLUMN revision INTEGER NOT NULL DEFAULT 1;
