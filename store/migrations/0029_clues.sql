-- +goose Up
-- What the evidence shows of a yes to each question, as JSON, and the signals with which it was read.
-- Both are empty until it has been read.
ALTER TABLE evidence ADD COLUMN clues TEXT NOT NULL DEFAULT '';
ALTER TABLE evidence ADD COLUMN read_with TEXT NOT NULL DEFAULT '';

-- The positions of its development-only components, as JSON. It is empty if an earlier release read the file.
ALTER TABLE sbom_files ADD COLUMN development TEXT NOT NULL DEFAULT '';

-- The contradictions that reviewers have dismissed, as JSON. It is empty if there is none.
ALTER TABLE products ADD COLUMN dismissals TEXT NOT NULL DEFAULT '';

-- The contradictions that a team has been asked about. dismissals counts those of the field until then.
CREATE TABLE contradictions_asked (
    product_id TEXT NOT NULL REFERENCES products (id),
    field      TEXT NOT NULL,
    dismissals BIGINT NOT NULL,
    PRIMARY KEY (product_id, field, dismissals)
);
