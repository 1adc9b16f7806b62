package sca_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func filler(n int) (records []string) {
	for i := range n {
		records = append(records, scatest.Advisory(fmt.Sprint("CVE-2020-", i), fmt.Sprint("filler", i), "1.0.0", scatest.High))
	}
	return records
}

func TestOwnersHearOfANewBlockingFindingOnce(t *testing.T) {
	f := start(t)
	f.review(f.submit("PROD-010", oldLogger, parser), "accept")
	f.submit("PROD-010", oldLogger, parser, "pkg:npm/other@1.0.0")
	step := func(what string, alerts int, blocks string, exploited []string, records ...string) {
		t.Helper()
		f.sync(exploited, records...)
		f.blocks(what, "PROD-010", blocks)
		if got := f.alerts("PROD-010"); len(got) != alerts {
			t.Errorf("%s: %q", what, got)
		}
	}
	exploited := []string{"CVE-2027-0002"}
	step("the first sync", 1, one, nil, critical)
	step("one that does not block", 1, one, nil, critical, high)
	step("it comes to be exploited", 2, "2 blocking", exploited, critical, high)
	step("the same again", 2, "2 blocking", exploited, critical, high)
	step("it is withdrawn", 2, one, exploited, critical, strings.Replace(high, "{", `{"withdrawn": "2027-01-01T00:00:00Z", `, 1))
	step("it comes back", 2, "2 blocking", exploited, critical, high)
	if got := f.alerts("PROD-010")[0]; !strings.HasSuffix(got, ": CVE-2027-0002 in parser 1.0.0") {
		t.Error(got)
	}
}

func TestBadFeedKeepsItsLastGoodDataAndTheOthersLoad(t *testing.T) {
	whole := scatest.Zip(t, filler(600)...)
	flipped := bytes.Clone(whole)
	flipped[len(whole)/2] ^= 0xff
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = zipper.Write([]byte("cve,epss\n" + strings.Repeat("CVE-1,0.1\n", 100)))
	_ = zipper.Close()
	for _, c := range []struct {
		file    string
		content []byte
	}{
		{"npm/all.zip", whole[:len(whole)/2]},
		{"npm/all.zip", flipped},
		{"npm/all.zip", scatest.Zip(t)},
		{"npm/all.zip", scatest.Zip(t, append(filler(100), "{", "[]")...)},
		{"npm/all.zip", scatest.Zip(t, scatest.In("PyPI", high))},
		{"known_exploited_vulnerabilities.json", []byte("<html>Sign in</html>")},
		{"known_exploited_vulnerabilities.json", []byte("{}")},
		{"known_exploited_vulnerabilities.json", []byte(`{"count": 2, "vulnerabilities": [{"cveID": "CVE-1"}]}`)},
		{"known_exploited_vulnerabilities.json", []byte(`{"vulnerabilities": [{"cveID": "n/a"}]}`)},
		{"backup/npm/all.zip", whole},
		{"epss_scores-current.csv", []byte("cve,epss,percentile\nCVE-1,0.")},
		{"epss_scores-current.csv", []byte("cve,epss,percentile\nCVE-1,0.1,0.1\nCVE-2,0.")},
		{"epss_scores-current.csv", []byte("cve,epss\nCVE-1,NaN")},
		{"epss_scores-current.csv.gz", packed.Bytes()[:packed.Len()-4]},
	} {
		f := synced(t)
		f.submit("PROD-001", oldLogger, parser)
		dir := scatest.Feeds(t, []string{"CVE-2027-0002"}, critical, high)
		scatest.Write(t, dir, "epss_scores-current.csv", []byte("cve,epss\nCVE-1,0.2\n"))
		scatest.Write(t, dir, c.file, c.content)
		done, err := f.syncer(dir).Sync(f.As(Admin))
		if err != nil || len(done.Loaded) != 2 || len(done.Failed) != 1 || !strings.Contains(done.Failed[0].Cause, c.file) {
			t.Fatalf("%s: %+v, %v", c.file, done, err)
		}
		if done.Failed[0].Feed == sbom.KEV {
			f.blocks(c.file, "PROD-001", one)
		} else {
			f.blocks(c.file, "PROD-001", "2 blocking")
		}
	}
}

func TestFolderWithoutAdvisoriesIsRefused(t *testing.T) {
	f, dir := start(t), t.TempDir()
	if _, err := f.syncer(dir).Sync(f.As(Admin)); err == nil {
		t.Error("an empty folder was taken")
	}
	scatest.Write(t, dir, kevFile, []byte(`{"vulnerabilities": [{"cveID": "CVE-1"}]}`))
	if _, err := f.syncer(dir).Sync(f.As(Admin)); err == nil {
		t.Error("KEV alone was taken")
	}
}

func TestUnreadableRecordIsNamedAndKeepsItsEarlierVersion(t *testing.T) {
	f := synced(t)
	f.submit("PROD-001", oldLogger, parser)
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, record := range map[string]string{
		"GHSA-CVE-2027-0001.json": critical[:50],
		"GHSA-CVE-2027-0009.json": scatest.Advisory("CVE-2027-0009", "parser", "2.0.0", scatest.Critical),
	} {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, record)
	}
	_ = archive.Close()
	dir := scatest.Feeds(t, nil)
	scatest.Write(t, dir, npmFile, content.Bytes())
	scatest.Write(t, dir, kevFile, []byte(`{"vulnerabilities": [{"cveID": 7}, {"cveID": "CVE-1"}]}`))
	scatest.Write(t, dir, "epss_scores-current.csv", []byte("cve,epss\nCVE-1\nCVE-2,0.5\n"))
	done, err := f.syncer(dir).Sync(f.As(Admin))
	if err != nil || len(done.Loaded) != 3 {
		t.Fatal(done, err)
	}
	for i, want := range []string{"GHSA-CVE-2027-0001.json", "entry 1", "line 2"} {
		if feed := done.Loaded[i]; feed.Records != 1 || feed.Unreadable != 1 || !strings.Contains(feed.FirstUnreadable, want) {
			t.Errorf("%+v", feed)
		}
	}
	f.blocks("the old finding and the new", "PROD-001", "2 blocking")
}

func TestFeedThatHasShrunkNeedsForce(t *testing.T) {
	f := start(t)
	f.sync(nil, append(filler(100), critical)...)
	f.submit("PROD-001", oldLogger)
	s := f.syncer(scatest.Feeds(t, nil, high))
	if done, err := s.Sync(f.As(Admin)); err != nil || !strings.Contains(fmt.Sprint(done.Failed), "from 101 records to 1") {
		t.Error(done, err)
	}
	f.blocks("refused", "PROD-001", one)
	s.Force = true
	if _, err := s.Sync(f.As(Admin)); err != nil {
		t.Error(err)
	}
	f.blocks("forced", "PROD-001", "")
}

// during starts a sync, and runs fn once when it has staged some rows.
func (f fixture) during(fn func(cancel func())) error {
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
	f := synced(t)
	if err := f.during(func(cancel func()) { cancel() }); err == nil {
		t.Error("an interrupted sync succeeded")
	}
	stall := func(func()) {
		f.Advance(time.Minute)
		f.sync(nil, critical)
	}
	if err := f.during(stall); err == nil || !strings.Contains(err.Error(), "sync has begun since") {
		t.Error("a sync that was taken for dead:", err)
	}
	err := f.during(func(func()) {
		f.submit("PROD-001", oldLogger)
		f.blocks("meanwhile, by the old data", "PROD-001", one)
	})
	f.blocks("afterwards, by the new", "PROD-001", "")
	if err != nil {
		t.Fatal(err)
	}
	err = f.DB.Read(t.Context(), func(tx *store.Tx) error {
		kept := 0
		for load := range 100 {
			found, err := tx.Advisories(load, "filler1")
			if kept += len(found); err != nil {
				return err
			}
		}
		if kept != 1 {
			t.Errorf("%d copies of an advisory are kept", kept)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestSBOMsThatAKilledSyncMissedAreCaughtUp(t *testing.T) {
	f := start(t)
	f.sync(nil, high)
	f.submit("PROD-010", oldLogger)
	ctx, cancel := context.WithCancel(f.As(Admin))
	s := f.syncer(scatest.Feeds(t, nil, critical))
	many := make([]string, 2000)
	for i := range many {
		many[i] = fmt.Sprint("pkg:npm/n", i, "@1.0.0")
	}
	f.submit("PROD-002", many...) // the newer is matched first, and fills a step
	s.Progress = func(stage string, _, _ int64) {
		if stage == "Matching SBOMs" {
			cancel()
		}
	}
	if _, err := s.Sync(ctx); err == nil || !strings.Contains(err.Error(), "not every SBOM") {
		t.Fatal(err)
	}
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	if done, err := f.syncer("").CatchUp(f.As(Admin)); err != nil || done.Alerted != 1 {
		t.Error(done, err)
	}
	f.blocks("caught up", "PROD-010", one)
}

func TestMirrorLearnsNothingAndItsTokensStayPut(t *testing.T) {
	f := start(t)
	f.submit("PROD-001", oldLogger)
	files := http.StripPrefix("/sesame-path", http.FileServer(http.Dir(scatest.Feeds(t, nil, critical))))
	var fault atomic.Pointer[http.HandlerFunc]
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		switch {
		case password != "sesame" || r.FormValue("t") != "sesame" || strings.Contains(r.RequestURI, "logger"):
			w.WriteHeader(http.StatusUnauthorized)
		case fault.Load() != nil:
			(*fault.Load())(w, r)
		default:
			files.ServeHTTP(w, r)
		}
	}))
	defer mirror.Close()
	s := f.syncer(strings.Replace(mirror.URL, "://", "://me:sesame@", 1) + "/sesame-path/?t=sesame")
	s.Ecosystems = []string{"Go", "npm"}
	if done, err := s.Sync(f.As(Admin)); err != nil || fmt.Sprint(done.Absent) != "[Go EPSS]" {
		t.Fatal(done, err)
	}
	for cause, handler := range map[string]http.HandlerFunc{
		"403 Forbidden": func(w http.ResponseWriter, r *http.Request) { http.Error(w, r.RequestURI, http.StatusForbidden) },
		"Location": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/%zz"+r.RequestURI)
			w.WriteHeader(http.StatusFound)
		},
		"cut short": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
	} {
		fault.Store(&handler)
		done, err := s.Sync(f.As(Admin))
		if err != nil || len(done.Failed) != 4 || !strings.Contains(done.Failed[1].Cause, cause) {
			t.Error(cause, done, err)
		}
		if said := fmt.Sprint(done, f.Audit()); strings.Contains(said, "sesame") {
			t.Error(said)
		}
		f.blocks(cause, "PROD-001", one)
	}
	if _, err := s.Sync(f.As(Reviewer)); err == nil || !strings.Contains(err.Error(), "Only admins") {
		t.Error(err)
	}
}
