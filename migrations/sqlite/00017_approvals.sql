-- +goose Up

-- Whether one of an open incident's plans can be approved. Only a fold can tell that a plan
-- has gone stale, so the incidents that are already here are marked for such a plan too.
ALTER TABLE incidents ADD COLUMN awaits_approval INTEGER NOT NULL DEFAULT 0;
UPDATE incidents SET awaits_approval = TRUE WHERE status = 'open' AND EXISTS (
    SELECT 1 FROM events AS proposal
    WHERE proposal.case_id = incidents.case_id AND proposal.type = 'plan.proposed'
        AND proposal.fact ->> 'incident' = incidents.number
        AND NOT EXISTS (
            SELECT 1 FROM events AS rejection
            WHERE rejection.case_id = proposal.case_id AND rejection.type = 'plan.rejected'
                AND rejection.fact ->> 'plan' = proposal.fact ->> 'plan'));
CREATE INDEX incidents_awaiting_approval ON incidents (opened_at, case_id, number) WHERE awaits_approval;

-- The batch that this one previews again, or empty.
ALTER TABLE batches ADD COLUMN replaces TEXT NOT NULL DEFAULT '';
-- Who gave its values.
ALTER TABLE batches ADD COLUMN given_by TEXT NOT NULL DEFAULT '';
UPDATE batches SET given_by = proposed_by;
-- JSON: everyone who gave one of those values, here or earlier, for a case that needs four eyes.
ALTER TABLE batches ADD COLUMN givers TEXT NOT NULL DEFAULT '[]';
CREATE INDEX batches_awaiting_approval ON batches (id) WHERE status = 'proposed';

ALTER TABLE precedents ADD COLUMN retired_by TEXT NOT NULL DEFAULT '';
