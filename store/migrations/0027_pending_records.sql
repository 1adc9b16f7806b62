-- +goose Up
-- Batches of records that arrived while a write held the lock. On SQLite this table stays empty, and the batches
-- go to a second file, on which this script runs each time that it is opened.
CREATE TABLE IF NOT EXISTS pending_records (
    number        BIGINT NOT NULL PRIMARY KEY, -- the order of arrival; it starts again when the table is empty
    id            BIGINT NOT NULL UNIQUE,      -- random, and never 0
    conversations TEXT NOT NULL,               -- the hashes of those that the batch has a turn of
    content       TEXT NOT NULL
);
