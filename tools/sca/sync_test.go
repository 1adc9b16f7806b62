package sca_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/assessment"
	. "prodsec/tools/assessment/assessmenttest"
	"prodsec/tools/sca/scatest"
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
	step("the first sync", 0, one, nil, critical)
	step("one that does not block", 0, one, nil, critical, high)
	step("it comes to be exploited", 1, "2 blocking", exploited, critical, high)
	step("the same again", 1, "2 blocking", exploited, critical, high)
	step("it is withdrawn", 1, one, exploited, critical, strings.Replace(high, "{", `{"withdrawn": "2027-01-01T00:00:00Z", `, 1))
	step("it comes back", 1, "2 blocking", exploited, critical, high)
	if got := f.alerts("PROD-010")[0]; !strings.HasSuffix(got, ": CVE-2027-0002 in parser 1.0.0") {
		t.Error(got)
	}
}

func TestBadSyncLeavesTheLastGoodData(t *testing.T) {
	f := synced(t)
	f.submit("PROD-001", oldLogger)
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
		{"npm/all.zip", scatest.Zip(t, append(filler(600), "{")...)},
		{"PyPI/all.zip", whole},
		{"known_exploited_vulnerabilities.json", []byte("<html>Sign in</html>")},
		{"known_exploited_vulnerabilities.json", []byte("{}")},
		{"known_exploited_vulnerabilities.json", []byte(`{"count": 2, "vulnerabilities": [{"cveID": "CVE-1"}]}`)},
		{"backup/npm/all.zip", whole},
		{"epss_scores-current.csv", []byte("cve,epss,percentile\nCVE-1,0.")},
		{"epss_scores-current.csv", []byte("cve,epss\nCVE-1,NaN")},
		{"epss_scores-current.csv.gz", packed.Bytes()[:packed.Len()-4]},
	} {
		dir := scatest.Feeds(t, nil, high)
		scatest.Write(t, dir, c.file, c.content)
		if _, err := f.syncer(dir).Sync(f.As(Admin)); err == nil || !strings.Contains(err.Error(), c.file) {
			t.Errorf("%s: %v", c.file, err)
		}
		f.blocks(c.file, "PROD-001", one)
	}
	if _, err := f.syncer(t.TempDir()).Sync(f.As(Admin)); err == nil {
		t.Error("an empty folder was taken")
	}
	f.submit("PROD-002", oldLogger, parser)
	f.blocks("a new SBOM", "PROD-002", one)
}

func TestFeedThatHasShrunkNeedsForce(t *testing.T) {
	f := start(t)
	f.sync(nil, append(filler(100), critical)...)
	f.submit("PROD-001", oldLogger)
	s := f.syncer(scatest.Feeds(t, nil, high))
	if _, err := s.Sync(f.As(Admin)); err == nil || !strings.Contains(err.Error(), "from 101 records to 1") {
		t.Error(err)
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
	if err := f.during(func(func()) { f.sync(nil, critical) }); err == nil || !strings.Contains(err.Error(), "sync has begun since") {
		t.Error("an overtaken sync:", err)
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
		many[i] = fmt.Sprint("pkg:npm/n@", i)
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
	f.Refused(tools.Conflict, Reviewer, assessment.SignOff, `{"assessment_id": "PROD-010"}`)
	if done, err := f.syncer("").CatchUp(f.As(Admin)); err != nil || done.Alerted != 1 {
		t.Error(done, err)
	}
	f.blocks("caught up", "PROD-010", one)
}

func TestMirrorLearnsNothingAndItsPasswordStaysPut(t *testing.T) {
	f := start(t)
	f.submit("PROD-001", oldLogger)
	files, broken := http.FileServer(http.Dir(scatest.Feeds(t, nil, critical))), false
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, password, _ := r.BasicAuth(); password != "sesame" || strings.Contains(r.RequestURI, "logger") || broken {
			http.Error(w, "no", http.StatusForbidden)
			return
		}
		files.ServeHTTP(w, r)
	}))
	defer mirror.Close()
	s := f.syncer(strings.Replace(mirror.URL, "://", "://me:sesame@", 1) + "/")
	s.Ecosystems = []string{"Go", "npm"}
	if done, err := s.Sync(f.As(Admin)); err != nil || fmt.Sprint(done.Absent) != "[Go EPSS]" {
		t.Fatal(done, err)
	}
	f.blocks("from a mirror", "PROD-001", one)
	broken = true
	_, err := s.Sync(f.As(Admin))
	log := f.Audit()
	if all := fmt.Sprint(err, log); !strings.Contains(all, "403") || strings.Contains(all, "sesame") || log[len(log)-1].Outcome != store.OutcomeError {
		t.Error(err, log[len(log)-1])
	}
	if _, err := s.Sync(f.As(Reviewer)); err == nil || !strings.Contains(err.Error(), "Only admins") {
		t.Error(err)
	}
}
