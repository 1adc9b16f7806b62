-- +goose Up
-- The questions that await an answer, as JSON. It is empty if there is none.
ALTER TABLE products ADD COLUMN open_questions TEXT NOT NULL DEFAULT '';

-- A conversation is named by the id of its first comment.
CREATE TABLE comments (
    id            TEXT NOT NULL PRIMARY KEY,
    number        BIGINT NOT NULL,
    conversation  TEXT NOT NULL,
    product_id    TEXT NOT NULL REFERENCES products (id),
    assessment_id TEXT NOT NULL,
    about         TEXT NOT NULL,
    kind          TEXT NOT NULL,
    party         TEXT NOT NULL,
    written_by    TEXT NOT NULL,
    written_at    BIGINT NOT NULL,
    text          TEXT NOT NULL
);
CREATE INDEX comments_by_product ON comments (product_id, number);
CREATE INDEX comments_by_conversation ON comments (conversation, number);

-- The direct messages whose threads belong to a conversation. A row is written before its message is posted,
-- so ts is empty until Slack has answered.
CREATE TABLE comment_threads (
    mark         TEXT NOT NULL PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES comments (id),
    channel      TEXT NOT NULL,
    ts           TEXT NOT NULL
);
CREATE INDEX comment_threads_by_channel ON comment_threads (channel, ts);
