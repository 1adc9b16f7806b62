-- +goose Up
-- The reviewer who has the assessment, as JSON. It is empty while nobody has.
ALTER TABLE assessments ADD COLUMN assignee TEXT NOT NULL DEFAULT '';
-- What the team has asked for and not yet got: 'review' or 'help', and who asked, when and why, as JSON.
ALTER TABLE assessments ADD COLUMN request_kind TEXT NOT NULL DEFAULT '';
ALTER TABLE assessments ADD COLUMN request TEXT NOT NULL DEFAULT '';
-- These three repeat the open rows of the tables below, so that a product's card needs no further query.
ALTER TABLE assessments ADD COLUMN clock_started_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE assessments ADD COLUMN waiting_on TEXT NOT NULL DEFAULT '';
ALTER TABLE assessments ADD COLUMN review_due_at BIGINT NOT NULL DEFAULT 0;

-- A row of these two tables is what was so from since to until, which is 0 while it still is.
-- A change closes the row and adds another, so what was so at a past time never changes.
CREATE TABLE turn_times (
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    party         TEXT NOT NULL,
    since         BIGINT NOT NULL,
    until         BIGINT NOT NULL
);
CREATE UNIQUE INDEX turn_times_open ON turn_times (assessment_id) WHERE until = 0;

CREATE TABLE task_times (
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    kind          TEXT NOT NULL,
    about         TEXT NOT NULL,
    requirement   TEXT NOT NULL,
    began_at      BIGINT NOT NULL,
    due_at        BIGINT NOT NULL,
    stopped       BOOLEAN NOT NULL,
    since         BIGINT NOT NULL,
    until         BIGINT NOT NULL,
    -- It is set on a task's last row.
    outcome       TEXT NOT NULL,
    -- When the admins were told that the task is overdue.
    told_at       BIGINT NOT NULL
);
CREATE UNIQUE INDEX task_times_open ON task_times (assessment_id, kind, about) WHERE until = 0;
CREATE INDEX task_times_untold ON task_times (due_at) WHERE until = 0 AND told_at = 0;

CREATE INDEX assessments_by_assignee ON assessments (assignee) WHERE assignee <> '';

-- The tasks that are open now can be timed only under a policy, so the first command that has one does it.
INSERT INTO counters (name, value) SELECT 'untimed', 1 WHERE EXISTS (SELECT 1 FROM assessments);
