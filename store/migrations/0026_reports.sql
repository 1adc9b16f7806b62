-- +goose Up

-- A report says how things stood at a past moment, so these keep what a later write would overwrite.

-- When a waiver that has been revoked was granted. Until then, decided_at says so.
ALTER TABLE waivers ADD COLUMN granted_at BIGINT NOT NULL DEFAULT 0;
UPDATE waivers SET granted_at = COALESCE((
    SELECT min(h.at) FROM assessments a JOIN history h ON h.product_id = a.product_id
    WHERE a.id = waivers.assessment_id AND h.assessment_id = a.id AND h.kind = 'waiver'
        AND h.subject = waivers.requirement AND h.at >= waivers.requested_at AND h.summary LIKE 'granted %'
    ), requested_at)
WHERE state = 'revoked';

ALTER TABLE assessments ADD COLUMN cancelled_at BIGINT NOT NULL DEFAULT 0;
UPDATE assessments SET cancelled_at = COALESCE((
    SELECT max(h.at) FROM history h
    WHERE h.product_id = assessments.product_id AND h.assessment_id = assessments.id
        AND h.kind IN ('assessment', 'sign_off')
    ), opened_at)
WHERE status = 'cancelled';

-- Append-only: a time for which a signed-off version had ended, before that was undone.
CREATE TABLE past_endings (
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    since         BIGINT NOT NULL,
    until         BIGINT NOT NULL
);

-- The rest of a sign-off's row is large.
CREATE INDEX sign_offs_by_time ON sign_offs (signed_at, revoked_at, assessment_id);

-- Append-only: how many test findings one write opened, and the numbers of those that it marked as fixed, as JSON.
CREATE TABLE finding_counts (
    product_id TEXT NOT NULL REFERENCES products (id),
    at         BIGINT NOT NULL,
    opened     BIGINT NOT NULL,
    fixed      TEXT NOT NULL
);
CREATE INDEX finding_counts_by_time ON finding_counts (at);
CREATE INDEX finding_counts_of_product ON finding_counts (product_id, at);

INSERT INTO finding_counts (product_id, at, opened, fixed)
SELECT product_id, found_at, count(DISTINCT number), '[]' FROM test_findings GROUP BY product_id, found_at;

INSERT INTO finding_counts (product_id, at, opened, fixed)
SELECT f.product_id, e.at, 0, '[' || string_agg(CAST(e.finding AS TEXT), ',') || ']'
FROM test_finding_events e JOIN (SELECT DISTINCT number, product_id FROM test_findings) f ON f.number = e.finding
WHERE e.state = 'fixed'
GROUP BY f.product_id, e.at;

-- A product's unsettled test findings, as tallies, after each write that changed them.
-- Only digest is ever updated. It is a hash of what they were last counted from.
CREATE TABLE finding_backlogs (
    product_id TEXT NOT NULL REFERENCES products (id),
    number     BIGINT NOT NULL,
    at         BIGINT NOT NULL,
    digest     TEXT NOT NULL,
    tallies    TEXT NOT NULL,
    PRIMARY KEY (product_id, number)
);
CREATE INDEX finding_backlogs_by_time ON finding_backlogs (product_id, at, number);

-- This asks the program for each product's first backlog.
INSERT INTO counters (name, value) SELECT 'uncounted', 1 WHERE EXISTS (SELECT 1 FROM test_findings);

-- The report that a reviewer has asked for in a channel. period is 'off' for none.
CREATE TABLE report_subscriptions (
    channel TEXT NOT NULL PRIMARY KEY,
    period  TEXT NOT NULL,
    label   TEXT NOT NULL
);
