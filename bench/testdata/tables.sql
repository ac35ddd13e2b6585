CREATE TABLE plain_cases (id integer PRIMARY KEY, seq integer NOT NULL, state jsonb NOT NULL);
CREATE TABLE plain_events (case_id integer, seq integer, body jsonb, PRIMARY KEY (case_id, seq));
CREATE TABLE plain_versions (LIKE plain_events INCLUDING ALL);
INSERT INTO plain_cases SELECT n, 0, '{}' FROM generate_series(1, 10000) AS n;
