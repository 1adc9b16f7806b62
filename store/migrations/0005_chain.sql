-- +goose Up
ALTER TABLE audit ADD COLUMN policy TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN salt TEXT NOT NULL DEFAULT '';
-- Set by a redaction: the hash that the record's body had when it was chained.
ALTER TABLE audit ADD COLUMN redacted_from TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN seals TEXT NOT NULL DEFAULT '';
ALTER TABLE audit ADD COLUMN hash TEXT NOT NULL DEFAULT '';
CREATE INDEX audit_with_seals ON audit (seq) WHERE seals <> '';

ALTER TABLE sign_offs ADD COLUMN salt TEXT NOT NULL DEFAULT '';
ALTER TABLE sign_offs ADD COLUMN scan TEXT NOT NULL DEFAULT 'null';
ALTER TABLE sign_offs ADD COLUMN timeline TEXT NOT NULL DEFAULT 'null';
CREATE INDEX sign_offs_of_assessment ON sign_offs (assessment_id);

ALTER TABLE digests ADD COLUMN policy TEXT NOT NULL DEFAULT '';

-- Append-only: each time that another policy came into force.
CREATE TABLE policy_terms (
    seq    BIGINT NOT NULL PRIMARY KEY,
    digest TEXT NOT NULL REFERENCES policies (digest),
    since  BIGINT NOT NULL
);

-- Hashes cannot be made in SQL, so this asks the program to chain what is here already.
INSERT INTO counters (name, value) SELECT 'unchained', 1 WHERE EXISTS (SELECT 1 FROM audit);
