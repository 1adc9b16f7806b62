-- This SQL must run on both SQLite and PostgreSQL. Times are Unix milliseconds,
-- with 0 for "never"; people are JSON; ids are made in Go.

-- +goose Up
CREATE TABLE counters (
    name  TEXT NOT NULL PRIMARY KEY,
    value BIGINT NOT NULL
);

CREATE TABLE products (
    id             TEXT NOT NULL PRIMARY KEY,
    id_key         TEXT NOT NULL UNIQUE,
    name           TEXT NOT NULL,
    name_key       TEXT NOT NULL UNIQUE,
    version        TEXT NOT NULL,
    type           TEXT NOT NULL,
    environment    TEXT NOT NULL,
    channel        TEXT NOT NULL,
    repository_url TEXT NOT NULL,
    test_url       TEXT NOT NULL,
    created_at     BIGINT NOT NULL
);
CREATE INDEX products_in_order ON products (length(id_key), id_key);

-- A past owner keeps a row: nobody approves what they owned during the assessment.
CREATE TABLE owners (
    product_id TEXT NOT NULL REFERENCES products (id),
    position   INTEGER NOT NULL,
    name       TEXT NOT NULL,
    email      TEXT NOT NULL,
    slack_id   TEXT NOT NULL,
    since      BIGINT NOT NULL,
    until      BIGINT NOT NULL,
    PRIMARY KEY (product_id, position)
);

CREATE TABLE versions (
    product_id TEXT NOT NULL REFERENCES products (id),
    name       TEXT NOT NULL,
    answers    TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (product_id, name)
);

CREATE TABLE assessments (
    id          TEXT NOT NULL PRIMARY KEY,
    number      BIGINT NOT NULL UNIQUE,
    product_id  TEXT NOT NULL,
    version     TEXT NOT NULL,
    status      TEXT NOT NULL,
    target_date TEXT NOT NULL,
    opened_at   BIGINT NOT NULL,
    ready_at    BIGINT NOT NULL,
    FOREIGN KEY (product_id, version) REFERENCES versions (product_id, name)
);
CREATE INDEX assessments_of_version ON assessments (product_id, version, number);
CREATE UNIQUE INDEX one_open_assessment ON assessments (product_id, version)
    WHERE status NOT IN ('complete', 'cancelled');

CREATE TABLE files (
    id          TEXT NOT NULL PRIMARY KEY,
    name        TEXT NOT NULL,
    size        BIGINT NOT NULL,
    sha256      TEXT NOT NULL,
    uploaded_by TEXT NOT NULL,
    uploaded_at BIGINT NOT NULL,
    content     BYTEA NOT NULL
);

CREATE TABLE evidence (
    id            TEXT NOT NULL PRIMARY KEY,
    number        BIGINT NOT NULL,
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    type          TEXT NOT NULL,
    url           TEXT NOT NULL,
    text          TEXT NOT NULL,
    file_id       TEXT REFERENCES files (id),
    submitted_by  TEXT NOT NULL,
    submitted_at  BIGINT NOT NULL,
    review        TEXT NOT NULL,
    reviewed_by   TEXT NOT NULL,
    reviewed_at   BIGINT NOT NULL,
    reason        TEXT NOT NULL,
    dated_at      BIGINT NOT NULL,
    valid_until   BIGINT NOT NULL,
    carried_from  TEXT NOT NULL
);
CREATE INDEX evidence_of_assessment ON evidence (assessment_id, number);

CREATE TABLE services (
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    name          TEXT NOT NULL,
    status        TEXT NOT NULL,
    changed_by    TEXT NOT NULL,
    changed_at    BIGINT NOT NULL,
    reason        TEXT NOT NULL,
    waiting_on    TEXT NOT NULL,
    failed_at     BIGINT NOT NULL,
    PRIMARY KEY (assessment_id, name)
);

CREATE TABLE waivers (
    id              TEXT NOT NULL PRIMARY KEY,
    number          BIGINT NOT NULL,
    assessment_id   TEXT NOT NULL REFERENCES assessments (id),
    requirement     TEXT NOT NULL,
    requested_by    TEXT NOT NULL,
    requested_at    BIGINT NOT NULL,
    reason          TEXT NOT NULL,
    expires_at      BIGINT NOT NULL,
    state           TEXT NOT NULL,
    decided_by      TEXT NOT NULL,
    decided_at      BIGINT NOT NULL,
    decision_reason TEXT NOT NULL
);
CREATE INDEX waivers_of_assessment ON waivers (assessment_id, number);

CREATE TABLE policies (
    digest TEXT NOT NULL PRIMARY KEY,
    text   BYTEA NOT NULL
);

-- Only the revoked_ columns are ever updated.
CREATE TABLE sign_offs (
    id             TEXT NOT NULL PRIMARY KEY,
    assessment_id  TEXT NOT NULL REFERENCES assessments (id),
    signed_by      TEXT NOT NULL,
    signed_at      BIGINT NOT NULL,
    self_approved  BOOLEAN NOT NULL,
    policy         TEXT NOT NULL REFERENCES policies (digest),
    revision       BIGINT NOT NULL,
    revoked_by     TEXT NOT NULL,
    revoked_at     BIGINT NOT NULL,
    revoked_reason TEXT NOT NULL,
    facts          TEXT NOT NULL,
    verdict        TEXT NOT NULL
);
CREATE UNIQUE INDEX one_sign_off_in_force ON sign_offs (assessment_id) WHERE revoked_at = 0;

-- Append-only: what happened to a product, in people's terms.
CREATE TABLE history (
    product_id    TEXT NOT NULL REFERENCES products (id),
    revision      BIGINT NOT NULL,
    at            BIGINT NOT NULL,
    actor         TEXT NOT NULL,
    assessment_id TEXT NOT NULL,
    kind          TEXT NOT NULL,
    subject       TEXT NOT NULL,
    summary       TEXT NOT NULL,
    reason        TEXT NOT NULL,
    PRIMARY KEY (product_id, revision)
);

-- Append-only: every call that reached the gate.
CREATE TABLE audit (
    seq        BIGINT NOT NULL PRIMARY KEY,
    at         BIGINT NOT NULL,
    actor      TEXT NOT NULL,
    operator   TEXT NOT NULL,
    door       TEXT NOT NULL,
    tool       TEXT NOT NULL,
    arguments  TEXT NOT NULL,
    product_id TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    detail     TEXT NOT NULL
);

-- The result of a write that a job made, so that running the job again repeats nothing.
CREATE TABLE receipts (
    id     TEXT NOT NULL PRIMARY KEY,
    at     BIGINT NOT NULL,
    result TEXT NOT NULL
);

-- A finished job keeps its row, which is what refuses the same event again.
CREATE TABLE jobs (
    id        TEXT NOT NULL PRIMARY KEY,
    kind      TEXT NOT NULL,
    payload   TEXT NOT NULL,
    run_at    BIGINT NOT NULL,
    attempt   INTEGER NOT NULL,
    deferrals INTEGER NOT NULL,
    done_at   BIGINT NOT NULL,
    error     TEXT NOT NULL
);
CREATE INDEX jobs_due ON jobs (kind, run_at) WHERE done_at = 0;

CREATE TABLE schedules (
    name      TEXT NOT NULL PRIMARY KEY,
    last_slot BIGINT NOT NULL
);

-- What each channel's last digest listed.
CREATE TABLE digests (
    channel TEXT NOT NULL PRIMARY KEY,
    listed  TEXT NOT NULL
);
