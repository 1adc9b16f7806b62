-- +goose Up
-- The text that was taken out of a PDF, Word or draw.io file. It has the file's secrets, and goes when the file does.
CREATE TABLE file_texts (
    file_id      TEXT NOT NULL PRIMARY KEY REFERENCES files (id),
    format       TEXT NOT NULL,
    gap          TEXT NOT NULL, -- why something is unread, or empty
    partly       BOOLEAN NOT NULL,
    unread_pages TEXT NOT NULL,
    pages        TEXT NOT NULL,
    source       TEXT NOT NULL
);
CREATE INDEX waiting_file_texts ON file_texts (file_id) WHERE gap = 'waiting';

-- This asks the program to put the files that are here already in line to be read.
INSERT INTO counters (name, value) SELECT 'unread', 1 WHERE EXISTS (SELECT 1 FROM files);
