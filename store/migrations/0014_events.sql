-- +goose Up
-- An event as data: what was done, and a JSON object of facts. Both are empty for the events of earlier releases.
ALTER TABLE history ADD COLUMN action TEXT NOT NULL DEFAULT '';
ALTER TABLE history ADD COLUMN fields TEXT NOT NULL DEFAULT '';

-- Earlier releases kept a former name only in a sentence. This asks the program to give those events their data.
INSERT INTO counters (name, value) SELECT 'renamed', 1 WHERE EXISTS (SELECT 1 FROM history
    WHERE kind = 'details' AND summary LIKE 'changed the name from %');
