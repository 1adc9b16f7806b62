-- +goose Up
-- A notice for security names its task, and so goes to the reviewers who may take that task.
ALTER TABLE notices ADD COLUMN assessment_id TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN task_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE notices ADD COLUMN task_about TEXT NOT NULL DEFAULT '';

-- An earlier release's notice names no task. The rest of this file finds the task that began when the notice did.
UPDATE notices SET assessment_id = COALESCE(
    (SELECT w.assessment_id FROM waivers w WHERE w.id = notices.waiver_id),
    (SELECT h.assessment_id FROM history h WHERE h.product_id = notices.product_id AND h.revision = notices.revision),
    '')
WHERE party = 'security';

UPDATE notices SET task_kind = 'blocker', task_about = w.requirement
FROM waivers w
WHERE notices.party = 'security' AND w.id = notices.waiver_id;

UPDATE notices SET task_kind = 'decide_waiver', task_about = w.id
FROM waivers w
WHERE w.assessment_id = notices.assessment_id AND w.requested_at = notices.at;

UPDATE notices SET
    task_kind = CASE WHEN e.carried_from = '' THEN 'review_evidence' ELSE 'review_carried_evidence' END,
    task_about = CASE WHEN e.carried_from = '' THEN e.id ELSE '' END
FROM evidence e
WHERE e.assessment_id = notices.assessment_id AND e.submitted_at = notices.at;

UPDATE notices SET task_kind = CASE WHEN h.kind = 'service' THEN 'blocker' ELSE 'start_testing' END, task_about = h.subject
FROM history h
WHERE notices.party = 'security' AND h.product_id = notices.product_id AND h.revision = notices.revision
    AND h.kind IN ('service', 'answers');

-- A product that has just become READY has one of two tasks. A notice of a task that does not exist is never sent.
INSERT INTO notices (id, at, party, product_id, revision, waiver_id, batch, assessment_id, task_kind, task_about)
SELECT n.id || ':' || t.kind, n.at, n.party, n.product_id, n.revision, '', n.batch, n.assessment_id, t.kind, ''
FROM notices n
JOIN assessments a ON a.id = n.assessment_id AND a.ready_at = n.at
CROSS JOIN (SELECT 'start_testing' AS kind UNION SELECT 'sign_off') t;
