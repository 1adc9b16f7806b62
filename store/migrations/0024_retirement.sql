-- +goose Up

-- retired_at is 0 for a product in service. merged_into is the id of the product that took its place, if one did.
ALTER TABLE products ADD COLUMN retired_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE products ADD COLUMN merged_into TEXT NOT NULL DEFAULT '';
CREATE INDEX retired_products ON products (merged_into, id) WHERE retired_at <> 0;

-- Each time that a product has been out of service.
CREATE TABLE retirements (
    product_id  TEXT NOT NULL REFERENCES products (id),
    number      BIGINT NOT NULL,
    retired_at  BIGINT NOT NULL,
    restored_at BIGINT NOT NULL, -- 0 while it is retired
    PRIMARY KEY (product_id, number)
);

-- The test findings that a merge copied to the surviving product.
CREATE TABLE merged_findings (
    number     BIGINT NOT NULL PRIMARY KEY,
    original   BIGINT NOT NULL,
    product_id TEXT NOT NULL REFERENCES products (id),
    merged_at  BIGINT NOT NULL
);

-- Members' requests to become an owner.
CREATE TABLE owner_requests (
    id         TEXT NOT NULL PRIMARY KEY,
    product_id TEXT NOT NULL REFERENCES products (id),
    asker      TEXT NOT NULL,
    reason     TEXT NOT NULL,
    asked_at   BIGINT NOT NULL,
    state      TEXT NOT NULL,
    decided_by TEXT NOT NULL,
    decided_at BIGINT NOT NULL
);
CREATE INDEX owner_requests_by_time ON owner_requests (asked_at);
