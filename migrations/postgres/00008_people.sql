-- +goose Up

-- What a person has typed into a task's form and not yet submitted.
CREATE TABLE drafts (
    case_id   TEXT COLLATE "C" NOT NULL,
    execution INTEGER NOT NULL,
    user_name TEXT COLLATE "C" NOT NULL REFERENCES users (name),
    form      TEXT NOT NULL, -- URL-encoded
    saved_at  BIGINT NOT NULL,
    PRIMARY KEY (case_id, execution, user_name)
);
CREATE INDEX drafts_by_user ON drafts (user_name, saved_at);

-- Who a user is at an OpenID Connect provider.
CREATE TABLE identities (
    issuer    TEXT COLLATE "C" NOT NULL,
    subject   TEXT COLLATE "C" NOT NULL,
    user_name TEXT COLLATE "C" NOT NULL REFERENCES users (name),
    PRIMARY KEY (issuer, subject),
    UNIQUE (user_name, issuer)
);
