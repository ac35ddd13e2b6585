-- +goose Up

-- The bytes of files. An upload writes its chunks one by one, and they count once file_contents names them.
CREATE TABLE file_chunks (
    upload    TEXT NOT NULL,
    number    INTEGER NOT NULL, -- from 0
    stored_at INTEGER NOT NULL,
    bytes     BLOB NOT NULL,
    PRIMARY KEY (upload, number)
) STRICT;

-- Each content once, with the upload that first brought it.
CREATE TABLE file_contents (
    sha256 TEXT PRIMARY KEY,
    upload TEXT NOT NULL UNIQUE
) STRICT;

-- A content as one caller has uploaded it under one name.
CREATE TABLE files (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    size        INTEGER NOT NULL,
    media_type  TEXT NOT NULL,
    sha256      TEXT NOT NULL REFERENCES file_contents (sha256),
    uploaded_by TEXT NOT NULL,
    kept_until  INTEGER NOT NULL -- even if nothing uses it
) STRICT;
CREATE INDEX files_by_content ON files (sha256);

-- The files that a case's log names. The reference keeps a commit and a removal from both succeeding.
CREATE TABLE case_files (
    case_id TEXT NOT NULL,
    file_id TEXT NOT NULL REFERENCES files (id),
    PRIMARY KEY (case_id, file_id)
) STRICT;
CREATE INDEX case_files_by_file ON case_files (file_id);
