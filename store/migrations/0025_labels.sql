-- +goose Up
-- Each label that a product has or has had. It had it from since up to until, which is 0 while it still does.
CREATE TABLE labels (
    product_id TEXT NOT NULL REFERENCES products (id),
    position   BIGINT NOT NULL,
    name       TEXT NOT NULL,
    value      TEXT NOT NULL,
    since      BIGINT NOT NULL,
    until      BIGINT NOT NULL,
    PRIMARY KEY (product_id, position)
);
CREATE INDEX labels_by_text ON labels (name, value);

-- The label that a channel's digest is narrowed to, if any.
ALTER TABLE subscriptions ADD COLUMN label TEXT NOT NULL DEFAULT '';
