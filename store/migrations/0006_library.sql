-- +goose Up
CREATE TABLE controls (
    number      BIGINT NOT NULL PRIMARY KEY,
    id          TEXT NOT NULL,
    id_key      TEXT NOT NULL UNIQUE,
    framework   TEXT NOT NULL,
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    status      TEXT NOT NULL,
    owner       TEXT NOT NULL,
    mappings    TEXT NOT NULL
);

-- One revision of a guide, or evidence that is text. Its text and findings are derived from the file or the evidence.
CREATE TABLE documents (
    number      BIGINT NOT NULL PRIMARY KEY,
    product_id  TEXT NOT NULL, -- empty for a guide
    name        TEXT NOT NULL,
    name_key    TEXT NOT NULL,
    revision    BIGINT NOT NULL,
    latest      BOOLEAN NOT NULL,
    evidence_id TEXT UNIQUE REFERENCES evidence (id),
    file_id     TEXT REFERENCES files (id),
    added_at    BIGINT NOT NULL,
    findings    TEXT NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX documents_by_name ON documents (name_key, product_id);
CREATE INDEX latest_documents ON documents (product_id, name_key) WHERE latest;

-- The search index of the controls and of the latest documents, which are numbered in one series.
CREATE TABLE postings (
    term   TEXT NOT NULL,
    shelf  TEXT NOT NULL,
    item   BIGINT NOT NULL,
    weight DOUBLE PRECISION NOT NULL
);
CREATE INDEX postings_by_term ON postings (term, shelf, item, weight);
CREATE INDEX postings_of_item ON postings (item);

CREATE TABLE tokens (
    id         TEXT NOT NULL PRIMARY KEY,
    hash       TEXT NOT NULL UNIQUE,
    person     TEXT NOT NULL,
    scope      TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    revoked_at BIGINT NOT NULL
);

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

-- This asks the program to make documents of the evidence that is here already.
INSERT INTO counters (name, value) SELECT 'unshelved', 1 WHERE EXISTS (SELECT 1 FROM evidence);
