-- +goose Up

-- Times are microseconds since 1970. Users and tokens are never deleted, so a
-- name in a case's history always means the same actor.

-- Users and tokens share their names, which are kept here in lower case.
CREATE TABLE actor_names (name TEXT COLLATE "C" PRIMARY KEY);

CREATE TABLE users (
    name          TEXT COLLATE "C" PRIMARY KEY,
    role          TEXT NOT NULL,
    group_names   TEXT NOT NULL, -- a JSON array
    password_hash TEXT NOT NULL, -- empty if the user has no password
    created_at    BIGINT NOT NULL,
    disabled_at   BIGINT
);

CREATE TABLE tokens (
    name        TEXT COLLATE "C" PRIMARY KEY,
    secret_hash TEXT COLLATE "C" NOT NULL UNIQUE,
    role        TEXT NOT NULL,
    group_names TEXT NOT NULL, -- a JSON array
    created_at  BIGINT NOT NULL,
    revoked_at  BIGINT
);

CREATE TABLE sessions (
    secret_hash TEXT COLLATE "C" PRIMARY KEY,
    user_name   TEXT COLLATE "C" NOT NULL REFERENCES users (name),
    expires_at  BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_name);
CREATE INDEX sessions_by_expiry ON sessions (expires_at);

CREATE TABLE links (
    secret_hash TEXT COLLATE "C" PRIMARY KEY,
    user_name   TEXT COLLATE "C" NOT NULL, -- empty if the link creates the first admin
    expires_at  BIGINT NOT NULL
);
