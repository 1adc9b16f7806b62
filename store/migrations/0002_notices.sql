-- +goose Up
-- News that someone should hear. It points at a history entry, or at a waiver about to lapse.
CREATE TABLE notices (
    id         TEXT NOT NULL PRIMARY KEY,
    at         BIGINT NOT NULL,
    party      TEXT NOT NULL,
    product_id TEXT NOT NULL REFERENCES products (id),
    revision   BIGINT NOT NULL,
    waiver_id  TEXT NOT NULL,
    batch      TEXT NOT NULL -- empty until it is sent
);
CREATE INDEX notices_by_batch ON notices (batch, party, at);
CREATE INDEX waivers_by_expiry ON waivers (expires_at) WHERE state = 'granted';

CREATE TABLE snoozes (
    assessment_id TEXT NOT NULL REFERENCES assessments (id),
    about         TEXT NOT NULL,
    kind          TEXT NOT NULL,
    until         BIGINT NOT NULL,
    PRIMARY KEY (assessment_id, about)
);

CREATE TABLE subscriptions (
    channel TEXT NOT NULL PRIMARY KEY,
    digest  TEXT NOT NULL
);
