package sbom

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The names of the two feeds that are not OSV's.
const (
	KEV  = "KEV"
	EPSS = "EPSS"
)

// A Rating is what KEV or EPSS says of a CVE: 1 for known to be exploited, or the chance that it will be.
type Rating struct {
	CVE   string
	Value float64
}

// cveOf normalises an entry's id, and reports whether it is a CVE.
func cveOf(text string) (string, bool) {
	id := strings.ToUpper(printable(text))
	return id, strings.HasPrefix(id, "CVE-")
}

// A RatingSink receives the entries of KEV or EPSS.
type RatingSink struct {
	// Take is called with each valid entry. An error stops the reading.
	Take func(Rating) error
	// Skip is called with the reason why an entry is invalid.
	Skip func(error)
}

// ReadKEV sends each entry of CISA's catalogue to sink, and returns the catalogue's date.
func ReadKEV(r io.Reader, sink RatingSink) (time.Time, error) {
	var catalogue struct {
		DateReleased    string
		Count           int
		Vulnerabilities []json.RawMessage
	}
	if err := json.NewDecoder(utf8Reader(r)).Decode(&catalogue); err != nil {
		return time.Time{}, fmt.Errorf("it is damaged, cut short or not JSON: %w", err)
	}
	if n := len(catalogue.Vulnerabilities); n < catalogue.Count {
		return time.Time{}, fmt.Errorf("it has %d of its %d entries", n, catalogue.Count)
	}

	for i, content := range catalogue.Vulnerabilities {
		id, ok := kevEntryID(content)
		if !ok {
			sink.Skip(fmt.Errorf("entry %d has no cveID", i+1))
			continue
		}
		if err := sink.Take(Rating{CVE: id, Value: 1}); err != nil {
			return time.Time{}, err
		}
	}

	released, _ := time.Parse(time.RFC3339, catalogue.DateReleased) // the date is only for display
	return released, nil
}

func kevEntryID(content []byte) (string, bool) {
	var entry struct{ CVEID string }
	if err := json.Unmarshal(content, &entry); err != nil {
		return "", false
	}
	return cveOf(entry.CVEID)
}

// ReadEPSS sends each row of FIRST's CSV file to sink, and returns the file's date if it has one.
func ReadEPSS(r io.Reader, sink RatingSink) (time.Time, error) {
	rows := csv.NewReader(utf8Reader(r))
	rows.FieldsPerRecord = -1
	rows.ReuseRecord = true
	header, err := readEPSSHeader(rows)
	if err != nil {
		return time.Time{}, err
	}

	lastRowShort := false
	for {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return time.Time{}, fmt.Errorf("it is damaged or cut short: %w", err)
		}
		lastRowShort = len(row) < header.columns

		line, _ := rows.FieldPos(0)
		rating, err := header.parseRow(row, line)
		if err != nil {
			sink.Skip(err)
			continue
		}
		if err := sink.Take(rating); err != nil {
			return time.Time{}, err
		}
	}

	if lastRowShort {
		return time.Time{}, errors.New("it is cut short")
	}
	return header.scored, nil
}

type epssHeader struct {
	scored      time.Time
	columns     int
	cveColumn   int
	scoreColumn int
}

// readEPSSHeader reads the optional comment line with the date, and the names of the columns.
func readEPSSHeader(rows *csv.Reader) (epssHeader, error) {
	row, err := rows.Read()
	if err != nil {
		return epssHeader{}, fmt.Errorf("read its header: %w", err)
	}

	var header epssHeader
	if strings.HasPrefix(row[0], "#") {
		_, timestamp, _ := strings.Cut(strings.Join(row, ","), "score_date:")
		date := timestamp[:min(len(timestamp), len(time.DateOnly))]
		header.scored, _ = time.Parse(time.DateOnly, date) // the date is only for display

		row, err = rows.Read()
		if err != nil {
			return epssHeader{}, fmt.Errorf("read its header: %w", err)
		}
	}

	header.columns = len(row)
	header.cveColumn = slices.Index(row, "cve")
	header.scoreColumn = slices.Index(row, "epss")
	if header.cveColumn < 0 || header.scoreColumn < 0 {
		return epssHeader{}, errors.New("it has no columns cve and epss")
	}
	return header, nil
}

func (h epssHeader) parseRow(row []string, line int) (Rating, error) {
	if len(row) != h.columns {
		return Rating{}, fmt.Errorf("line %d has %d columns, not %d", line, len(row), h.columns)
	}
	chance, ok := parseProbability(row[h.scoreColumn])
	if !ok {
		return Rating{}, fmt.Errorf("line %d has no score from 0 to 1", line)
	}
	id, ok := cveOf(row[h.cveColumn])
	if !ok {
		return Rating{}, fmt.Errorf("line %d has no CVE", line)
	}
	return Rating{CVE: id, Value: chance}, nil
}

func parseProbability(text string) (float64, bool) {
	p, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, false
	}
	return p, p >= 0 && p <= 1
}
