-- +goose Up
-- A vulnerability that the reviewers are following. Its id is in upper case.
CREATE TABLE responses (
    id        TEXT NOT NULL PRIMARY KEY,
    opened_at BIGINT NOT NULL,
    closed_at BIGINT NOT NULL -- 0 while it is in the reviewers' queue
);

-- A product whose owners were asked to fix it. Whether they have is not stored.
CREATE TABLE fix_requests (
    id            TEXT NOT NULL REFERENCES responses (id),
    product_id    TEXT NOT NULL REFERENCES products (id),
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    round         BIGINT NOT NULL,
    due_at        BIGINT NOT NULL,
    told          TEXT NOT NULL,
    answer        TEXT NOT NULL, -- null, in JSON, until there is one
    PRIMARY KEY (id, product_id)
);
