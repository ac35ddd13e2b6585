-- +goose Up

-- What a person has typed into a task's form and not yet submitted.
CREATE TABLE drafts (
    case_id   TEXT NOT NULL,
    execution INTEGER NOT NULL,
    user_name TEXT NOT NULL REFERENCES users (name),
    form      TEXT NOT NULL, -- URL-encoded
    saved_at  INTEGER NOT NULL,
    PRIMARY KEY (case_id, execution, user_name)
) STRICT;
CREATE INDEX drafts_by_user ON drafts (user_name, saved_at);

-- Who a user is at an OpenID Connect provider.
CREATE TABLE identities (
    issuer    TEXT NOT NULL,
    subject   TEXT NOT NULL,
    user_name TEXT NOT NULL REFERENCES users (name),
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_name, issuer)
) STRICT;
