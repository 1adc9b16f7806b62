-- +goose Up
-- A sync stages each feed's rows under a new load, and then points feeds at it.
CREATE TABLE loads (
    id   BIGINT NOT NULL PRIMARY KEY,
    sync BIGINT NOT NULL
);

CREATE TABLE feeds (
    name    TEXT NOT NULL PRIMARY KEY,
    load_id BIGINT NOT NULL,
    sync    BIGINT NOT NULL,
    content TEXT NOT NULL
);

CREATE TABLE advisories (
    load_id BIGINT NOT NULL,
    package TEXT NOT NULL,
    id      TEXT NOT NULL,
    content TEXT NOT NULL,
    PRIMARY KEY (load_id, package, id)
);

CREATE TABLE advisory_aliases (
    load_id BIGINT NOT NULL,
    alias   TEXT NOT NULL,
    package TEXT NOT NULL,
    id      TEXT NOT NULL
);
CREATE INDEX advisories_by_alias ON advisory_aliases (load_id, alias);

-- KEV's and EPSS's word on a CVE.
CREATE TABLE ratings (
    load_id BIGINT NOT NULL,
    cve     TEXT NOT NULL,
    value   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (load_id, cve)
);

-- A list of components. Every build that has the same list shares one row.
CREATE TABLE inventories (
    id       BIGINT NOT NULL PRIMARY KEY,
    digest   TEXT NOT NULL UNIQUE,
    listed   BIGINT NOT NULL,
    assessed BIGINT NOT NULL,
    sync     BIGINT NOT NULL, -- the one that its findings are from
    feeds    TEXT NOT NULL
);

CREATE TABLE components (
    inventory_id BIGINT NOT NULL REFERENCES inventories (id),
    position     BIGINT NOT NULL,
    short_name   TEXT NOT NULL,
    ecosystem    TEXT NOT NULL,
    name         TEXT NOT NULL,
    version      TEXT NOT NULL,
    source       TEXT NOT NULL,
    ordinal      TEXT NOT NULL,
    gap          TEXT NOT NULL,
    PRIMARY KEY (inventory_id, position)
);
CREATE INDEX components_by_name ON components (short_name, inventory_id);

-- Derived from components and advisories, and replaced after each sync. Whether one blocks is never stored.
CREATE TABLE findings (
    inventory_id BIGINT NOT NULL REFERENCES inventories (id),
    level        INTEGER NOT NULL, -- the severity's rank, or 5 if it is known to be exploited
    package      TEXT NOT NULL,
    content      TEXT NOT NULL
);
CREATE INDEX findings_by_level ON findings (inventory_id, level);
CREATE INDEX findings_by_package ON findings (package, inventory_id);

CREATE TABLE sbom_files (
    file_id      TEXT NOT NULL PRIMARY KEY REFERENCES files (id),
    inventory_id BIGINT NOT NULL REFERENCES inventories (id),
    format       TEXT NOT NULL,
    subject      TEXT NOT NULL
);
CREATE INDEX sbom_files_by_inventory ON sbom_files (inventory_id);
CREATE INDEX evidence_by_file ON evidence (file_id) WHERE file_id IS NOT NULL;

CREATE TABLE vex_files (
    file_id    TEXT NOT NULL PRIMARY KEY REFERENCES files (id),
    statements TEXT NOT NULL
);

-- Append-only. One that came from a VEX file counts only while that evidence is accepted.
CREATE TABLE triages (
    product_id  TEXT NOT NULL REFERENCES products (id),
    number      BIGINT NOT NULL,
    evidence_id TEXT REFERENCES evidence (id),
    content     TEXT NOT NULL,
    PRIMARY KEY (product_id, number)
);

-- The findings that a product's owners have been told of, under each of their ids.
CREATE TABLE alerts (
    product_id TEXT NOT NULL REFERENCES products (id),
    package    TEXT NOT NULL,
    id         TEXT NOT NULL,
    PRIMARY KEY (product_id, package, id)
);
