-- +goose Up
-- The list of all test findings begins with the few versions that have any.
CREATE INDEX tested_versions ON versions (product_id) WHERE test_tallies <> '';
