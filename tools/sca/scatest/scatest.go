// Package scatest writes small SBOMs and advisory feeds for tests.
package scatest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// CVSS vectors, by their severity.
const (
	Critical = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"
	High     = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H"
)

// SBOM is a CycloneDX file that lists these package URLs.
func SBOM(purls ...string) string {
	components := make([]string, len(purls))
	for i, purl := range purls {
		components[i] = fmt.Sprintf(`{"type": "library", "name": "c%d", "purl": %q}`, i, purl)
	}
	list := strings.Join(components, ",\n")
	return `{"bomFormat": "CycloneDX", "specVersion": "1.6", "components": [` + list + `]}`
}

// Advisory is an OSV record for every version of an npm package below fixed. Its own id is GHSA- and cve.
func Advisory(cve, name, fixed, vector string) string {
	const record = `{"id": "GHSA-%[1]s", "aliases": [%[1]q], "modified": "2027-01-02T03:04:05Z",
		"summary": "A flaw in %[2]s",
		"severity": [{"type": "CVSS_V3", "score": %[4]q}],
		"affected": [{"package": {"ecosystem": "npm", "name": %[2]q},
			"ranges": [{"type": "SEMVER", "events": [{"introduced": "0"}, {"fixed": %[3]q}]}]}]}`
	return fmt.Sprintf(record, cve, name, fixed, vector)
}

// In moves an [Advisory] to another ecosystem.
func In(ecosystem, advisory string) string {
	return strings.Replace(advisory, `"ecosystem": "npm"`, `"ecosystem": "`+ecosystem+`"`, 1)
}

// Zip is an all.zip of these records.
func Zip(tb testing.TB, records ...string) []byte {
	tb.Helper()
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for i, record := range records {
		file, err := archive.Create(fmt.Sprint(i, ".json"))
		if err != nil {
			tb.Fatal(err)
		}
		if _, err := io.WriteString(file, record); err != nil {
			tb.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		tb.Fatal(err)
	}
	return content.Bytes()
}

// Feeds makes a folder that has these npm records, a KEV list with the exploited CVEs, and one EPSS score.
func Feeds(tb testing.TB, exploited []string, records ...string) (dir string) {
	tb.Helper()
	kev := `{"dateReleased": "2027-01-03T00:00:00Z", "vulnerabilities": [{"cveID": "CVE-1999-0001"}`
	for _, cve := range exploited {
		kev += `, {"cveID": "` + cve + `"}`
	}
	kev += "]}"

	const epss = "#model_version:v1,score_date:2027-01-03T00:00:00Z\n" +
		"cve,epss,percentile\n" +
		"CVE-2027-0003,0.5,0.9\n"

	dir = tb.TempDir()
	Write(tb, dir, "npm/all.zip", Zip(tb, records...))
	Write(tb, dir, "known_exploited_vulnerabilities.json", []byte(kev))
	Write(tb, dir, "epss_scores-current.csv", []byte(epss))
	return dir
}

// Write puts a file in a folder of feeds.
func Write(tb testing.TB, dir, name string, content []byte) {
	tb.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		tb.Fatal(err)
	}
}
