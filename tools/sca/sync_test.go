package sca_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// filler returns n advisories that affect no test's components.
func filler(n int) []string {
	var records []string
	for i := range n {
		record := scatest.Advisory(fmt.Sprint("CVE-2020-", i), fmt.Sprint("filler", i), "1.0.0", scatest.High)
		records = append(records, record)
	}
	return records
}

func TestBadFeedKeepsItsLastGoodDataAndTheOthersLoad(t *testing.T) {
	t.Parallel()
	whole := scatest.Zip(t, filler(600)...)
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 0xff
	packed := gzipped(t, "cve,epss\n"+strings.Repeat("CVE-1,0.1\n", 100))

	cases := []struct {
		file    string
		content []byte
	}{
		{npmFile, whole[:len(whole)/2]},
		{npmFile, flipped},
		{npmFile, scatest.Zip(t)},
		{npmFile, scatest.Zip(t, append(filler(100), "{", "[]")...)},
		{npmFile, scatest.Zip(t, scatest.In("PyPI", high))},
		{kevFile, []byte("<html>Sign in</html>")},
		{kevFile, []byte("{}")},
		{kevFile, []byte(`{"count": 2, "vulnerabilities": [{"cveID": "CVE-1"}]}`)},
		{kevFile, []byte(`{"vulnerabilities": [{"cveID": "n/a"}]}`)},
		{"backup/npm/all.zip", whole},
		{plainEPSSFile, []byte("cve,epss,percentile\nCVE-1,0.")},
		{plainEPSSFile, []byte("cve,epss,percentile\nCVE-1,0.1,0.1\nCVE-2,0.")},
		{plainEPSSFile, []byte("cve,epss\nCVE-1,NaN")},
		{epssFile, packed[:len(packed)-4]},
	}
	for _, c := range cases {
		f := synced(t)
		f.submit("PROD-001", oldLogger, parser)
		dir := scatest.Feeds(t, []string{"CVE-2027-0002"}, critical, high)
		scatest.Write(t, dir, plainEPSSFile, []byte("cve,epss\nCVE-1,0.2\n"))
		scatest.Write(t, dir, c.file, c.content)

		done := f.mustSync(f.syncer(dir))
		if len(done.Loaded) != 2 || len(done.Failed) != 1 || !strings.Contains(done.Failed[0].Cause, c.file) {
			t.Fatalf("%s: %+v", c.file, done)
		}
		if done.Failed[0].Feed == sbom.KEV {
			f.checkFindings(c.file, "PROD-001", oneBlocking)
		} else {
			f.checkFindings(c.file, "PROD-001", "2 blocking")
		}
	}
}

func gzipped(t *testing.T, text string) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := io.WriteString(w, text); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

// zipped makes an archive of files, by name.
func zipped(t *testing.T, files map[string]string) []byte {
	t.Helper()
	dir := fstest.MapFS{}
	for name, content := range files {
		dir[name] = &fstest.MapFile{Data: []byte(content)}
	}
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	if err := w.AddFS(dir); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestFolderWithoutAdvisoriesIsRefused(t *testing.T) {
	t.Parallel()
	f := start(t)
	dir := t.TempDir()
	if _, err := f.syncer(dir).Sync(f.As(Admin)); err == nil {
		t.Error("an empty folder was taken")
	}
	scatest.Write(t, dir, kevFile, []byte(`{"vulnerabilities": [{"cveID": "CVE-1"}]}`))
	if _, err := f.syncer(dir).Sync(f.As(Admin)); err == nil {
		t.Error("KEV alone was taken")
	}
}

func TestUnreadableRecordIsNamedAndKeepsItsEarlierVersion(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", oldLogger, parser)
	archive := zipped(t, map[string]string{
		"GHSA-CVE-2027-0001.json": critical[:50],
		"GHSA-CVE-2027-0009.json": scatest.Advisory("CVE-2027-0009", "parser", "2.0.0", scatest.Critical),
	})
	dir := scatest.Feeds(t, nil)
	scatest.Write(t, dir, npmFile, archive)
	scatest.Write(t, dir, kevFile, []byte(`{"vulnerabilities": [{"cveID": 7}, {"cveID": "CVE-1"}]}`))
	scatest.Write(t, dir, plainEPSSFile, []byte("cve,epss\nCVE-1\nCVE-2,0.5\n"))

	done := f.checkSync(f.syncer(dir), "npm KEV EPSS")
	for i, want := range []string{"GHSA-CVE-2027-0001.json", "entry 1", "line 2"} {
		feed := done.Loaded[i]
		if feed.Records != 1 || feed.Unreadable != 1 || !strings.Contains(feed.FirstUnreadable, want) {
			t.Errorf("%+v", feed)
		}
	}
	f.checkFindings("the old finding and the new", "PROD-001", "2 blocking")
}

func TestFeedThatHasShrunkNeedsForce(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync(nil, append(filler(100), critical)...)
	f.submit("PROD-001", oldLogger)
	s := f.syncer(scatest.Feeds(t, nil, high))
	done := f.mustSync(s)
	if !strings.Contains(fmt.Sprint(done.Failed), "from 101 records to 1") {
		t.Error(done)
	}
	f.checkFindings("refused", "PROD-001", oneBlocking)

	s.Force = true
	f.mustSync(s)
	f.checkFindings("forced", "PROD-001", "")
}

// duringSync starts a sync, and runs fn once when it has staged some rows.
func (f fixture) duringSync(fn func(cancel func())) error {
	ctx, cancel := context.WithCancel(f.As(Admin))
	defer cancel()
	s := f.syncer(scatest.Feeds(f.t, nil, filler(700)...))
	s.Progress = func(stage string, done, _ int64) {
		if stage == "Loading npm" && done == 600 {
			fn(cancel)
		}
	}
	_, err := s.Sync(ctx)
	return err
}

func TestSyncThatIsUnderWay(t *testing.T) {
	t.Parallel()
	f := synced(t)
	if err := f.duringSync(func(cancel func()) { cancel() }); err == nil {
		t.Error("an interrupted sync succeeded")
	}

	stall := func(func()) {
		f.Advance(time.Minute)
		f.sync(nil, critical)
	}
	err := f.duringSync(stall)
	checkError(t, err, "sync has begun since")

	err = f.duringSync(func(func()) {
		f.submit("PROD-001", oldLogger)
		f.checkFindings("meanwhile, by the old data", "PROD-001", oneBlocking)
	})
	if err != nil {
		t.Fatal(err)
	}
	f.checkFindings("afterwards, by the new", "PROD-001", "")

	copies := 0
	f.read(func(tx *store.Tx) error {
		for load := range 100 {
			found, err := tx.Advisories(load, []string{"filler1"})
			if err != nil {
				return err
			}
			copies += len(found["filler1"])
		}
		return nil
	})
	Same(t, "stored copies of an advisory", copies, 1)
}
