-- +goose Up
-- A write that the model asked for, waiting for the asker to confirm it.
CREATE TABLE proposals (
    id         TEXT NOT NULL PRIMARY KEY,
    asker      TEXT NOT NULL,
    tool       TEXT NOT NULL,
    arguments  TEXT NOT NULL,
    preview    TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_at    BIGINT NOT NULL
);

-- What was asked in a thread, for follow-ups. It holds no tool's result.
CREATE TABLE turns (
    id           TEXT NOT NULL PRIMARY KEY,
    conversation TEXT NOT NULL,
    seq          BIGINT NOT NULL,
    at           BIGINT NOT NULL,
    content      TEXT NOT NULL
);
CREATE INDEX turns_of_conversation ON turns (conversation, seq);
