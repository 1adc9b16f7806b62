package sca

import (
	"archive/zip"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"prodsec/rules/sbom"
	"prodsec/store"
)

const (
	// rowsPerWrite keeps each transaction to about a tenth of a second, since every other write waits for it.
	rowsPerWrite = 3000
	// maxRatingsSize limits the unpacked size of a KEV or EPSS file.
	maxRatingsSize = 256 * humanize.MiByte

	gzipMagic = "\x1f\x8b"
)

// A loader stages the rows of one feed.
type loader struct {
	db       *store.DB
	syncID   int
	progress progressFunc
	// earlier is the feed in force, if there is one.
	earlier store.Feed

	// feed describes what has been read so far.
	feed store.Feed
	// advisories and ratings are the rows that are not written yet.
	advisories []sbom.Advisory
	ratings    []sbom.Rating
}

// load stages the files under a new load, which l.feed then describes.
func (l *loader) load(ctx context.Context, files []*os.File) error {
	err := l.db.Write(ctx, func(tx *store.Tx) (err error) {
		l.feed.Load, err = tx.BeginLoad(l.syncID)
		return err
	})
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := l.loadFile(ctx, file); err != nil {
			return err
		}
	}
	return l.db.Write(ctx, func(tx *store.Tx) error {
		if err := l.writeRows(tx); err != nil {
			return err
		}
		return tx.EndLoad(l.feed)
	})
}

func (l *loader) loadFile(ctx context.Context, file *os.File) error {
	before := l.feed.Records
	if err := l.read(ctx, file); err != nil {
		return err
	}
	switch {
	case l.feed.Records > before:
		return nil
	case l.feed.Unreadable > 0:
		return fmt.Errorf("it has no record that can be read: %s", l.feed.FirstUnreadable)
	default:
		return errors.New("it has no record for " + l.feed.Name)
	}
}

func (l *loader) read(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	content := io.NewSectionReader(file, 0, info.Size())
	if l.feed.IsOSV() {
		return l.readZip(ctx, content)
	}
	return l.readRatings(ctx, &countingReader{Reader: content, total: info.Size(), progress: l.progress})
}

func (l *loader) flushIfFull(ctx context.Context) error {
	if len(l.advisories)+len(l.ratings) < rowsPerWrite {
		return nil
	}
	if err := l.db.Write(ctx, l.writeRows); err != nil {
		return err
	}
	l.advisories = nil
	l.ratings = nil
	return nil
}

func (l *loader) writeRows(tx *store.Tx) error {
	if err := tx.RenewFeedLease(l.syncID); err != nil {
		return err
	}
	if err := tx.AddAdvisories(l.feed.Load, l.advisories...); err != nil {
		return err
	}
	return tx.AddRatings(l.feed.Load, l.ratings...)
}

func (l *loader) noteDate(t time.Time) {
	if t.After(l.feed.Newest) {
		l.feed.Newest = t
	}
}

func (l *loader) noteUnreadable(cause error) {
	l.feed.Unreadable++
	if l.feed.Unreadable == 1 {
		l.feed.FirstUnreadable = describeFault(cause)
	}
}

func (l *loader) readZip(ctx context.Context, file *io.SectionReader) error {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}

	total := len(archive.File)
	for done := 0; done < total; {
		batch := nextBatch(archive.File[done:])
		for _, r := range readRecords(l.feed.Name, batch) {
			if err := l.addRecord(ctx, r); err != nil {
				return err
			}
			done++
			l.progress(int64(done), int64(total))
		}
		clear(batch) // frees the entries that have been read
	}
	return nil
}

func (l *loader) addRecord(ctx context.Context, r record) error {
	if r.archiveErr != nil {
		return fmt.Errorf("it is damaged at %.100q: %w", r.name, r.archiveErr)
	}
	l.noteDate(r.modified)
	if r.recordErr == nil {
		if len(r.advisories) > 0 {
			l.feed.Records++
		}
		return l.addAdvisories(ctx, r.advisories)
	}

	// A record that becomes unreadable must clear no finding, so its earlier version is kept.
	l.noteUnreadable(fmt.Errorf("%.100q: %w", r.name, r.recordErr))
	earlier, err := l.earlierVersion(ctx, r.name)
	if err != nil {
		return err
	}
	return l.addAdvisories(ctx, earlier)
}

func (l *loader) addAdvisories(ctx context.Context, advisories []sbom.Advisory) error {
	for _, a := range advisories {
		if !slices.Contains(l.feed.Ecosystems, a.Ecosystem) {
			l.feed.Ecosystems = append(l.feed.Ecosystems, a.Ecosystem)
		}
		l.advisories = append(l.advisories, a)
		if err := l.flushIfFull(ctx); err != nil {
			return err
		}
	}
	return nil
}

// earlierVersion returns what the feed in force has of the record in a file. OSV names each file after its record's id.
func (l *loader) earlierVersion(ctx context.Context, file string) ([]sbom.Advisory, error) {
	id := strings.TrimSuffix(path.Base(file), ".json")
	advisories, err := store.ReadValue(ctx, l.db, func(tx *store.Tx) ([]sbom.Advisory, error) {
		return tx.AdvisoriesByID(l.earlier.Load, id)
	})
	if err != nil {
		return nil, err
	}
	isOtherRecord := func(a sbom.Advisory) bool { return !strings.EqualFold(a.IDs[0], id) }
	return slices.DeleteFunc(advisories, isOtherRecord), nil
}

func (l *loader) readRatings(ctx context.Context, file io.Reader) error {
	text, err := gunzipIfNeeded(file)
	if err != nil {
		return fmt.Errorf("it is damaged or cut short: %w", err)
	}
	read := sbom.ReadEPSS
	if l.feed.Name == sbom.KEV {
		read = sbom.ReadKEV
	}

	add := func(r sbom.Rating) error {
		l.feed.Records++
		l.ratings = append(l.ratings, r)
		return l.flushIfFull(ctx)
	}
	limited := http.MaxBytesReader(nil, text, maxRatingsSize)
	date, err := read(limited, sbom.RatingSink{Skip: l.noteUnreadable, Take: add})
	if err != nil {
		return err
	}
	l.noteDate(date)
	return nil
}

// gunzipIfNeeded goes by the content and not the file's name, because a server may have unpacked the file.
func gunzipIfNeeded(file io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(file)
	start, _ := buffered.Peek(len(gzipMagic)) // the next read reports any error
	if string(start) != gzipMagic {
		return io.NopCloser(buffered), nil
	}
	return gzip.NewReader(buffered)
}
