-- +goose Up
-- A worklist finds what one person owns or has owned, and the open questions, without reading every product.
CREATE INDEX owners_by_email ON owners (email, slack_id);
CREATE INDEX owners_by_slack_id ON owners (slack_id) WHERE slack_id <> '';
CREATE INDEX asked_products ON products (length(id_key), id_key) WHERE open_questions <> '';
