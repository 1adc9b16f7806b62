-- +goose Up
-- What a run did to the critical findings of its scope, and to the high ones.
ALTER TABLE test_runs ADD COLUMN critical_before BIGINT NOT NULL DEFAULT 0;
ALTER TABLE test_runs ADD COLUMN critical_fixed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE test_runs ADD COLUMN critical_reopened BIGINT NOT NULL DEFAULT 0;
ALTER TABLE test_runs ADD COLUMN high_before BIGINT NOT NULL DEFAULT 0;
ALTER TABLE test_runs ADD COLUMN high_fixed BIGINT NOT NULL DEFAULT 0;
ALTER TABLE test_runs ADD COLUMN high_reopened BIGINT NOT NULL DEFAULT 0;

-- Above 0 once the version keeps only the findings' rows in which it differs from later versions.
-- It is then the number of its last finding.
ALTER TABLE versions ADD COLUMN findings_pruned_to BIGINT NOT NULL DEFAULT 0;

-- This asks the program to shorten the hashes of the findings that are stored.
INSERT INTO counters (name, value) SELECT 'long_keys', 1 WHERE EXISTS (SELECT 1 FROM test_findings WHERE tool <> '');
