-- +goose Up

-- The bytes of files. An upload writes its chunks one by one, and they count once file_contents names them.
CREATE TABLE file_chunks (
    upload    TEXT COLLATE "C" NOT NULL,
    number    INTEGER NOT NULL, -- from 0
    stored_at BIGINT NOT NULL,
    bytes     BYTEA NOT NULL,
    PRIMARY KEY (upload, number)
);

-- Each content once, with the upload that first brought it.
CREATE TABLE file_contents (
    sha256 TEXT COLLATE "C" PRIMARY KEY,
    upload TEXT COLLATE "C" NOT NULL UNIQUE
);

-- A content as one caller has uploaded it under one name.
CREATE TABLE files (
    id          TEXT COLLATE "C" PRIMARY KEY,
    name        TEXT NOT NULL,
    size        BIGINT NOT NULL,
    media_type  TEXT NOT NULL,
    sha256      TEXT COLLATE "C" NOT NULL REFERENCES file_contents (sha256),
    uploaded_by TEXT NOT NULL,
    kept_until  BIGINT NOT NULL -- even if nothing uses it
);
CREATE INDEX files_by_content ON files (sha256);

-- The files that a case's log names. The reference keeps a commit and a removal from both succeeding.
CREATE TABLE case_files (
    case_id TEXT COLLATE "C" NOT NULL,
    file_id TEXT COLLATE "C" NOT NULL REFERENCES files (id),
    PRIMARY KEY (case_id, file_id)
);
CREATE INDEX case_files_by_file ON case_files (file_id);
