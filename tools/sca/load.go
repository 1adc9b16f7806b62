package sca

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
)

const (
	// rowsPerWrite keeps each transaction to a few hundredths of a second, since every answer needs the writer for its audit record.
	rowsPerWrite = 500
	maxRecord    = 64 << 20
)

// A loader stages the rows of one feed.
type loader struct {
	Syncer
	feed    store.Feed
	pending []func(*store.Tx) error
}

func (l *loader) add(ctx context.Context, row func(*store.Tx) error) error {
	if l.pending = append(l.pending, row); len(l.pending) < rowsPerWrite {
		return nil
	}
	return l.flush(ctx)
}

func (l *loader) flush(ctx context.Context) error {
	rows := l.pending
	l.pending = nil
	return l.DB.Write(ctx, func(tx *store.Tx) error {
		for _, row := range rows {
			if err := row(tx); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *loader) dated(t time.Time) {
	if t.After(l.feed.Newest) {
		l.feed.Newest = t
	}
}

func (l *loader) read(ctx context.Context, location string) (err error) {
	var file *os.File
	if isAddress(location) {
		if file, err = download(ctx, location, l.progress("Fetching "+l.feed.Name)); err == nil {
			defer func() { err = errors.Join(err, os.Remove(file.Name())) }()
		}
	} else {
		file, err = os.Open(location)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	whole, progress := io.NewSectionReader(file, 0, info.Size()), l.progress("Loading "+l.feed.Name)
	if l.feed.IsOSV() {
		return l.readZip(ctx, whole, progress)
	}
	return l.readRatings(ctx, &countingReader{Reader: whole, total: info.Size(), progress: progress})
}

func (l *loader) readZip(ctx context.Context, file *io.SectionReader, progress func(done, total int64)) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}
	for i, entry := range archive.File {
		// An archive that was packed again on a Mac has a hidden twin of each file.
		if strings.HasSuffix(entry.Name, ".json") && !strings.HasPrefix(path.Base(entry.Name), ".") {
			if err := l.readRecord(ctx, entry); err != nil {
				return fmt.Errorf("%.100q: %w", entry.Name, err)
			}
		}
		archive.File[i] = nil
		progress(int64(i+1), int64(len(archive.File)))
	}
	return nil
}

func (l *loader) readRecord(ctx context.Context, entry *zip.File) error {
	if entry.UncompressedSize64 > maxRecord {
		return fmt.Errorf("it is over the limit of %d MB", maxRecord>>20)
	}
	reader, err := entry.Open()
	if err != nil {
		return err
	}
	content, err := io.ReadAll(reader)
	if err := errors.Join(err, reader.Close()); err != nil {
		return err
	}
	advisories, modified, err := sbom.ReadOSV(l.feed.Name, content)
	l.dated(modified)
	l.feed.Records += min(len(advisories), 1)
	for i := 0; i < len(advisories) && err == nil; i++ {
		if a := advisories[i]; !slices.Contains(l.feed.Ecosystems, a.Ecosystem) {
			l.feed.Ecosystems = append(l.feed.Ecosystems, a.Ecosystem)
		}
		err = l.add(ctx, func(tx *store.Tx) error { return tx.AddAdvisory(l.feed.Load, advisories[i]) })
	}
	return err
}

func (l *loader) readRatings(ctx context.Context, file io.Reader) (err error) {
	buffered := bufio.NewReader(file)
	file = buffered
	if start, _ := buffered.Peek(2); string(start) == "\x1f\x8b" { // a server may or may not have unpacked it
		if file, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	}
	read := sbom.ReadEPSS
	if l.feed.Name == sbom.KEV {
		read = sbom.ReadKEV
	}
	date, err := read(file, func(r sbom.Rating) error {
		l.feed.Records++
		return l.add(ctx, func(tx *store.Tx) error { return tx.AddRating(l.feed.Load, r) })
	})
	l.dated(date)
	return err
}
