-- +goose Up

-- A form that a browser has sent, so that a repeat of it gets the first answer.
CREATE TABLE sent_forms (
    digest  TEXT PRIMARY KEY,
    answer  TEXT NOT NULL, -- encrypted, in base64; empty while the form is worked on
    sent_at INTEGER NOT NULL
) STRICT;
CREATE INDEX sent_forms_by_time ON sent_forms (sent_at);
