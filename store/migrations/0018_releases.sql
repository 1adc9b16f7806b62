-- +goose Up
-- Set for a product whose customers install it, so that a sign-off does not end its earlier versions.
ALTER TABLE products ADD COLUMN keeps_versions BOOLEAN NOT NULL DEFAULT FALSE;

-- A signed-off assessment is live until ended_at. ended_by is the assessment whose sign-off ended it, if one did.
ALTER TABLE assessments ADD COLUMN ended_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE assessments ADD COLUMN ended_by TEXT NOT NULL DEFAULT '';
-- When its owners were told that it is at risk. It is 0 again once it has recovered.
ALTER TABLE assessments ADD COLUMN risk_told_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX live_assessments ON assessments (product_id, number) WHERE status = 'complete' AND ended_at = 0;

-- A test that was completed for an earlier version: the assessment that it came from, the version that was tested,
-- and a digest of the answers for which it stands.
ALTER TABLE services ADD COLUMN carried_from TEXT NOT NULL DEFAULT '';
ALTER TABLE services ADD COLUMN carried_version TEXT NOT NULL DEFAULT '';
ALTER TABLE services ADD COLUMN carried_answers TEXT NOT NULL DEFAULT '';

-- Earlier releases watched a product's last sign-off, and that of its current version. Those stay live.
UPDATE assessments SET ended_by = COALESCE((
    SELECT n.id FROM assessments n
    WHERE n.product_id = assessments.product_id AND n.status = 'complete' AND n.number > assessments.number
    ORDER BY n.number LIMIT 1), '')
WHERE status = 'complete' AND (
    version <> (SELECT p.version FROM products p WHERE p.id = assessments.product_id)
    OR EXISTS (
        SELECT 1 FROM assessments n
        WHERE n.product_id = assessments.product_id AND n.version = assessments.version AND n.number > assessments.number));

UPDATE assessments SET ended_at = COALESCE(
    (SELECT max(o.signed_at) FROM sign_offs o WHERE o.assessment_id = assessments.ended_by), opened_at)
WHERE ended_by <> '';
