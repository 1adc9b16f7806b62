-- +goose Up
ALTER TABLE jobs ADD COLUMN queued_at BIGINT NOT NULL DEFAULT 0;
UPDATE jobs SET queued_at = run_at;

-- A job's place is one behind its asker's last unfinished job, so that a flood holds up only its sender.
ALTER TABLE jobs ADD COLUMN asker TEXT NOT NULL DEFAULT '';
ALTER TABLE jobs ADD COLUMN place BIGINT NOT NULL DEFAULT 0;
DROP INDEX jobs_due;
CREATE INDEX jobs_in_line ON jobs (kind, place, run_at) WHERE done_at = 0;
CREATE INDEX jobs_of_asker ON jobs (kind, asker, place) WHERE done_at = 0;
CREATE INDEX jobs_set_aside ON jobs (kind) WHERE error <> '';

ALTER TABLE digests ADD COLUMN at BIGINT NOT NULL DEFAULT 0;
