-- +goose Up

-- Times are microseconds since 1970. Users and tokens are never deleted, so a
-- name in a case's history always means the same actor.

-- Users and tokens share their names, which are kept here in lower case.
CREATE TABLE actor_names (name TEXT PRIMARY KEY) STRICT;

CREATE TABLE users (
    name          TEXT PRIMARY KEY,
    role          TEXT NOT NULL,
    group_names   TEXT NOT NULL, -- a JSON array
    password_hash TEXT NOT NULL, -- empty if the user has no password
    created_at    INTEGER NOT NULL,
    disabled_at   INTEGER
) STRICT;

CREATE TABLE tokens (
    name        TEXT PRIMARY KEY,
    secret_hash TEXT NOT NULL UNIQUE,
    role        TEXT NOT NULL,
    group_names TEXT NOT NULL, -- a JSON array
    created_at  INTEGER NOT NULL,
    revoked_at  INTEGER
) STRICT;

CREATE TABLE sessions (
    secret_hash TEXT PRIMARY KEY,
    user_name   TEXT NOT NULL REFERENCES users (name),
    expires_at  INTEGER NOT NULL
) STRICT;
CREATE INDEX sessions_by_user ON sessions (user_name);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE links (
    secret_hash TEXT PRIMARY KEY,
    user_name   TEXT NOT NULL, -- empty if the link creates the first admin
    expires_at  INTEGER NOT NULL
) STRICT;
