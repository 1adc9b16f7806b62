-- +goose Up
-- What scanners and testers found. A finding has a row for each version, so a fix in one says nothing of another.
CREATE TABLE test_findings (
    number        BIGINT NOT NULL,
    version       TEXT NOT NULL,
    product_id    TEXT NOT NULL REFERENCES products (id),
    service       TEXT NOT NULL,
    tool          TEXT NOT NULL,
    scope         TEXT NOT NULL,
    rule          TEXT NOT NULL,
    path          TEXT NOT NULL,
    line          BIGINT NOT NULL,
    match_keys    TEXT NOT NULL,
    title         TEXT NOT NULL,
    details       TEXT NOT NULL,
    severity      TEXT NOT NULL,
    state         TEXT NOT NULL,
    found_at      BIGINT NOT NULL,
    changed_at    BIGINT NOT NULL,
    until         BIGINT NOT NULL,
    suppression   TEXT NOT NULL,
    justification TEXT NOT NULL,
    PRIMARY KEY (number, version)
);
CREATE INDEX test_findings_of_version ON test_findings (product_id, version);

-- Append-only: each change of a finding's state.
CREATE TABLE test_finding_events (
    finding BIGINT NOT NULL,
    number  BIGINT NOT NULL,
    version TEXT NOT NULL,
    state   TEXT NOT NULL,
    until   BIGINT NOT NULL,
    at      BIGINT NOT NULL,
    actor   TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (finding, number)
);

-- Append-only: what each upload of a tool's results did to one scope.
CREATE TABLE test_runs (
    number      BIGINT NOT NULL PRIMARY KEY,
    product_id  TEXT NOT NULL REFERENCES products (id),
    version     TEXT NOT NULL,
    service     TEXT NOT NULL,
    tool        TEXT NOT NULL,
    scope       TEXT NOT NULL,
    uploaded_by TEXT NOT NULL,
    uploaded_at BIGINT NOT NULL,
    trusted     BOOLEAN NOT NULL,
    failed      BOOLEAN NOT NULL,
    open_before BIGINT NOT NULL,
    added       BIGINT NOT NULL,
    fixed       BIGINT NOT NULL,
    reopened    BIGINT NOT NULL,
    lowered     BIGINT NOT NULL
);
CREATE INDEX test_runs_of_product ON test_runs (product_id, uploaded_at);

-- The version's findings, counted for the evaluator. Every write to them counts them again.
ALTER TABLE versions ADD COLUMN test_tallies TEXT NOT NULL DEFAULT '';
