-- For pgbench: lock a case, add an event and a version, and store the case's new state.
\set chosen random(1, 10000)
BEGIN;
SELECT seq + 1 AS following FROM plain_cases WHERE id = :chosen FOR UPDATE \gset
INSERT INTO plain_events VALUES (:chosen, :following, jsonb_build_object('outputs', repeat('x', 180)));
INSERT INTO plain_versions VALUES (:chosen, :following, jsonb_build_object('fields', repeat('x', 180)));
UPDATE plain_cases SET seq = :following, state = jsonb_build_object('fields', repeat('x', 180)) WHERE id = :chosen;
COMMIT;
