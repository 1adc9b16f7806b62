-- +goose Up
-- Set for an SBOM that a pipeline sent to a live version without naming that version.
ALTER TABLE evidence ADD COLUMN unnamed BOOLEAN NOT NULL DEFAULT FALSE;

-- A scanner's findings from first_finding on have been seen in a live version only by builds that did not name it.
CREATE TABLE unnamed_runs (
    first_finding BIGINT NOT NULL PRIMARY KEY,
    product_id    TEXT NOT NULL REFERENCES products (id),
    version       TEXT NOT NULL,
    service       TEXT NOT NULL,
    tool          TEXT NOT NULL,
    scope         TEXT NOT NULL
);
CREATE INDEX unnamed_runs_of_version ON unnamed_runs (product_id, version);

-- The scopes that a scanner's service covers in a version. The state is scanned, skipped or retired.
-- The numbers come from the counter of test_runs.
CREATE TABLE scan_scopes (
    number     BIGINT NOT NULL PRIMARY KEY,
    product_id TEXT NOT NULL REFERENCES products (id),
    version    TEXT NOT NULL,
    service    TEXT NOT NULL,
    scope      TEXT NOT NULL,
    state      TEXT NOT NULL
);
CREATE INDEX scan_scopes_of_version ON scan_scopes (product_id, version);

INSERT INTO scan_scopes (number, product_id, version, service, scope, state)
SELECT min(number), product_id, version, service, scope, 'scanned'
FROM test_runs
WHERE trusted AND NOT failed AND lower(service) IN ('sast', 'dast', 'sca')
GROUP BY product_id, version, service, scope;

-- What a notice that a pipeline has caused is about. Messages are limited for each product and topic.
ALTER TABLE notices ADD COLUMN topic TEXT NOT NULL DEFAULT '';
CREATE INDEX notices_by_topic ON notices (product_id, topic, at);
