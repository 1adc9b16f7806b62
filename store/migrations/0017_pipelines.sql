-- +goose Up
-- The one product that a pipeline's token is for. It is empty for a person's token.
ALTER TABLE tokens ADD COLUMN product_id TEXT NOT NULL DEFAULT '';
-- Whether evidence was accepted as it was uploaded, with no review.
ALTER TABLE evidence ADD COLUMN trusted BOOLEAN NOT NULL DEFAULT FALSE;
-- Pruning deletes evidence and files, so the rows that refer to them must be quick to find.
CREATE INDEX documents_by_file ON documents (file_id) WHERE file_id IS NOT NULL;
CREATE INDEX triages_by_evidence ON triages (evidence_id) WHERE evidence_id IS NOT NULL;
