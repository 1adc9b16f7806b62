package sca

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"prodsec/rules/sbom"
)

const (
	maxRecordSize = 64 * humanize.MiByte
	// batchRecords and batchBytes limit a batch, all of whose records are in memory at once.
	batchRecords = 256
	batchBytes   = 4 * humanize.MiByte
	maxReaders   = 4
)

var errRecordTooLarge = fmt.Errorf("it is over the limit of %d MB", maxRecordSize/humanize.MiByte)

// nextBatch returns the first of the entries, and as many more as fit in a batch.
func nextBatch(entries []*zip.File) []*zip.File {
	var size uint64
	for i, entry := range entries {
		size += min(entry.UncompressedSize64, maxRecordSize)
		if i == batchRecords || (i > 0 && size > batchBytes) {
			return entries[:i]
		}
	}
	return entries
}

// readRecords reads entries on several cores, and returns a record for each, in order.
func readRecords(feed string, entries []*zip.File) []record {
	records := make([]record, len(entries))
	step := min(runtime.GOMAXPROCS(0), maxReaders)
	var readers sync.WaitGroup
	for first := range step {
		readers.Go(func() {
			for i := first; i < len(entries); i += step {
				records[i] = readRecord(feed, entries[i])
			}
		})
	}
	readers.Wait()
	return records
}

// A record is the result of reading one file of an archive.
type record struct {
	name       string
	advisories []sbom.Advisory
	modified   time.Time
	// recordErr is set if only this record is malformed, and archiveErr if the archive is damaged.
	recordErr  error
	archiveErr error
}

func readRecord(feed string, entry *zip.File) record {
	// An archive that was packed again on a Mac has a hidden file beside each real one.
	isHidden := strings.HasPrefix(path.Base(entry.Name), ".")
	if isHidden || !strings.HasSuffix(entry.Name, ".json") {
		return record{name: entry.Name}
	}
	if entry.UncompressedSize64 > maxRecordSize {
		return record{name: entry.Name, recordErr: errRecordTooLarge}
	}

	content, err := unpack(entry)
	if err != nil {
		return record{name: entry.Name, archiveErr: err}
	}
	r := record{name: entry.Name}
	r.advisories, r.modified, r.recordErr = sbom.ReadOSV(feed, content)
	return r
}

func unpack(entry *zip.File) ([]byte, error) {
	reader, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()

	content := bytes.NewBuffer(make([]byte, 0, entry.UncompressedSize64+bytes.MinRead))
	if _, err := content.ReadFrom(reader); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}
