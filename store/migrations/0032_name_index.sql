-- +goose Up
-- The parts of the index that finds products, owners and labels by name. It is derived from their tables.
CREATE TABLE name_index (
    part    BIGINT NOT NULL PRIMARY KEY,
    content BYTEA NOT NULL
);
INSERT INTO counters (name, value) VALUES ('unindexed_names', 1);
