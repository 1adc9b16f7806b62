-- +goose Up
-- The index of standings. All of it is derived, so a backup leaves it out. See standings.go and stale.go.

-- One row, once the index has been begun.
CREATE TABLE standing_basis (
    basis      TEXT NOT NULL,  -- the policy and the format that the pages are good for
    generation BIGINT NOT NULL -- changes whenever a page does
);

CREATE TABLE standing_pages (
    part    TEXT NOT NULL,
    number  BIGINT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (part, number)
);

-- A product's entries are good from valid_from until just before valid_until. With no row here, they always are.
CREATE TABLE stale_products (
    product_id  TEXT NOT NULL PRIMARY KEY,
    changes     BIGINT NOT NULL,
    valid_from  BIGINT NOT NULL,
    valid_until BIGINT NOT NULL -- 0 once the product has changed
);
CREATE INDEX stale_products_by_end ON stale_products (valid_until);
CREATE INDEX stale_products_by_start ON stale_products (valid_from) WHERE valid_from > 0;
