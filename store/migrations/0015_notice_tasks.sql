-- +goose Up
-- A notice for security names its task, and so goes to the reviewers who may take that task.
ALTER TABLE notices ADD COLUMN assessment_id TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN task_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN task_about TEXT NOT NULL DEFAULT '';

-- An earlier release's notice names no task. It gets only its assessment, and stands for every task in that.
UPDATE notices SET assessment_id = COALESCE(
    (SELECT w.assessment_id FROM waivers w WHERE w.id = notices.waiver_id),
    (SELECT h.assessment_id FROM history h WHERE h.product_id = notices.product_id AND h.revision = notices.revision),
    '')
WHERE party = 'security';
