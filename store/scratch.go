package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

const scratchOptions = commonOptions + "&mode=rw&_journal_mode=MEMORY&_synchronous=OFF" + largeCache

// A scratch is a temporary SQLite database in which a backup or a restore is built. Its file is
// unlinked at once, so it disappears however the process ends. Windows cannot unlink an open file.
type scratch struct {
	*DB
	file  *os.File
	named bool // the file could not be unlinked, so close must remove it
}

// newScratch makes an empty scratch database on dir's disk.
func newScratch(ctx context.Context, dir string, clock func() time.Time) (*scratch, error) {
	file, err := os.CreateTemp(dir, "prodsec-*.partial")
	if err != nil {
		return nil, err
	}
	s := &scratch{file: file, named: true}
	s.DB, err = openSingle(ctx, file.Name(), scratchOptions, clock)
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	if err := os.Remove(file.Name()); err == nil {
		s.named = false
	}
	return s, nil
}

// openSingle opens a SQLite database on one connection, which both reads and writes.
func openSingle(ctx context.Context, path, options string, clock func() time.Time) (*DB, error) {
	handle, err := connectSQLite(path, options)
	if err != nil {
		return nil, err
	}
	single := newPool(handle, 1, beginWith("BEGIN"))
	// Connect now, while the file still has its name.
	if err := single.use(ctx, func(*connection) error { return nil }); err != nil {
		return nil, errors.Join(err, single.close())
	}
	return &DB{writer: single, reader: single, pending: single, clock: clock}, nil
}

func (s *scratch) close() error {
	var errs []error
	if s.DB != nil {
		errs = append(errs, s.Close())
	}
	errs = append(errs, s.file.Close())
	if s.named {
		errs = append(errs, os.Remove(s.file.Name()))
	}
	return errors.Join(errs...)
}

// load attaches another SQLite file as source, and runs fill in a transaction.
func (s *scratch) load(ctx context.Context, uri string, fill func(*Tx) error) error {
	err := s.writer.use(ctx, func(c *connection) error {
		return c.execute(ctx, &statement{sql: `ATTACH $1 AS source`}, uri)
	})
	if err != nil {
		return err
	}
	return s.Write(ctx, fill)
}

// copyAttached copies a snapshot of the attached file, in that file's schema.
func (tx *Tx) copyAttached() error {
	schema, err := queryValue[int64](tx, `SELECT max(version_id) FROM source.goose_db_version`)
	if err != nil {
		return err
	}
	if err := checkKnown(schema); err != nil {
		return err
	}
	if schema == 0 {
		return ErrNotSetUp
	}

	tables, err := tx.createTables(schema)
	if err != nil {
		return err
	}
	if err := tx.deleteAll(tables); err != nil { // a migration may have added rows
		return err
	}
	for _, t := range tables {
		if err := tx.exec(`INSERT INTO main.` + t.name + ` SELECT * FROM source.` + t.name); err != nil {
			return fmt.Errorf("copy %s: %w", t.name, err)
		}
	}
	return nil
}

// publish moves the database to a new file, which appears only once it is complete and on disk.
func (s *scratch) publish(ctx context.Context, path string) error {
	if err := s.Close(); err != nil {
		return err
	}
	s.DB = nil
	return createAtomically(path, func(to *os.File) error { return moveBackwards(ctx, s.file, to) })
}

// moveBackwards moves a file's content in chunks, from the end to the start. So the two files together
// are never much larger than one. Also, SQLite cannot open a partial copy, since the header is written last.
func moveBackwards(ctx context.Context, from, to *os.File) error {
	const chunkSize = 4 << 20
	end, err := from.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	for end > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		start := (end - 1) / chunkSize * chunkSize
		chunk := io.NewSectionReader(from, start, end-start)
		if _, err := io.Copy(io.NewOffsetWriter(to, start), chunk); err != nil {
			return err
		}
		if err := from.Truncate(start); err != nil {
			return err
		}
		end = start
	}
	return to.Sync()
}
