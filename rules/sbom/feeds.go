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

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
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

func textOf(r io.Reader) io.Reader { return transform.NewReader(r, unicode.BOMOverride(transform.Nop)) }

// ReadKEV gives take each entry of CISA's catalogue, and returns its date.
func ReadKEV(r io.Reader, take func(Rating) error) (released time.Time, err error) {
	var catalogue struct {
		DateReleased    string
		Count           int
		Vulnerabilities []struct{ CVEID string }
	}
	if err := json.NewDecoder(textOf(r)).Decode(&catalogue); err != nil {
		return released, err
	}
	if n := len(catalogue.Vulnerabilities); n < catalogue.Count {
		return released, fmt.Errorf("it has %d of its %d entries", n, catalogue.Count)
	}
	for _, v := range catalogue.Vulnerabilities {
		if v.CVEID == "" {
			return released, errors.New("an entry has no cveID")
		}
		if err := take(Rating{strings.ToUpper(printable(v.CVEID)), 1}); err != nil {
			return released, err
		}
	}
	released, _ = time.Parse(time.RFC3339, catalogue.DateReleased) // the date is only shown
	return released, nil
}

// ReadEPSS gives take each row of FIRST's CSV file, and returns its date if it has one.
func ReadEPSS(r io.Reader, take func(Rating) error) (scored time.Time, err error) {
	rows := csv.NewReader(textOf(r))
	rows.FieldsPerRecord, rows.ReuseRecord = -1, true
	header, err := rows.Read()
	if err == nil && strings.HasPrefix(header[0], "#") {
		_, date, _ := strings.Cut(strings.Join(header, ","), "score_date:")
		scored, _ = time.Parse(time.DateOnly, date[:min(len(date), len(time.DateOnly))]) // the date is only shown
		header, err = rows.Read()
	}
	if err != nil {
		return scored, fmt.Errorf("read its header: %w", err)
	}
	cve, epss := slices.Index(header, "cve"), slices.Index(header, "epss")
	if cve < 0 || epss < 0 {
		return scored, errors.New("it has no columns cve and epss")
	}
	for rows.FieldsPerRecord = len(header); ; {
		row, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return scored, nil
		}
		if err != nil {
			return scored, err
		}
		chance, err := strconv.ParseFloat(row[epss], 64)
		if inRange := chance >= 0 && chance <= 1; err != nil || !inRange {
			line, _ := rows.FieldPos(0)
			return scored, fmt.Errorf("line %d: %.20q is not a score from 0 to 1", line, row[epss])
		}
		if err := take(Rating{strings.ToUpper(printable(row[cve])), chance}); err != nil {
			return scored, err
		}
	}
}
