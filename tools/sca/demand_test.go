package sca_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

const (
	npmFile  = "npm/all.zip"
	pypiFile = "PyPI/all.zip"
	kevFile  = "known_exploited_vulnerabilities.json"
	epssFile = "epss_scores-current.csv.gz"

	oldPython = "pkg:pypi/logger@2.14.1"
)

// newMirror has the critical advisory for npm and for PyPI, and KEV and EPSS.
func newMirror(t *testing.T) *scatest.Mirror {
	t.Helper()
	dir := scatest.Feeds(t, nil, critical)
	scatest.Write(t, dir, pypiFile, scatest.Zip(t, scatest.In("PyPI", critical)))
	if err := os.Rename(filepath.Join(dir, "epss_scores-current.csv"), filepath.Join(dir, epssFile)); err != nil {
		t.Fatal(err)
	}
	return scatest.NewMirror(t, dir)
}

// withPublishers has m stand in for the public addresses.
func (f fixture) withPublishers(m *scatest.Mirror) sca.Syncer {
	s := f.syncer("")
	s.Public = sca.Addresses{OSV: m.URL, KEV: m.URL + "/" + kevFile, EPSS: m.URL + "/" + epssFile}
	return s
}

// syncs checks which feeds a sync has loaded.
func (f fixture) syncs(s sca.Syncer, want string) sca.Synced {
	f.t.Helper()
	done, err := s.Sync(f.As(Admin))
	if got := names(done.Loaded); err != nil || got != want {
		f.t.Fatalf("loaded %q, want %q: %+v, %v", got, want, done, err)
	}
	return done
}

func (f fixture) fetch(s sca.Syncer, feeds ...string) {
	f.t.Helper()
	if _, err := s.Fetch(f.As(Member), feeds); err != nil {
		f.t.Fatal(err)
	}
}

func names(feeds scan.Feeds) string {
	return strings.Join(tools.Convert(feeds, func(f store.Feed) string { return f.Name }), " ")
}

func (f fixture) feed(name string) (feed store.Feed) {
	f.t.Helper()
	err := f.DB.Read(f.t.Context(), func(tx *store.Tx) error {
		feeds, _, err := tx.Feeds()
		for _, each := range feeds {
			if each.Name == name {
				feed = each
			}
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return feed
}

func TestSyncLoadsWhatSBOMsUseAndSkipsWhatHasNotChanged(t *testing.T) {
	f, m := start(t), newMirror(t)
	s := f.withPublishers(m)
	f.syncs(s, "KEV EPSS")
	f.submit("PROD-001", oldLogger)
	f.syncs(s, "npm")
	if got := m.Requests(); got != epssFile+" "+kevFile+" "+npmFile {
		t.Error("asked for", got)
	}
	f.fetch(s, "PyPI")
	f.Advance(time.Hour)
	done := f.syncs(s, "")
	if names(done.Unchanged) != "PyPI npm KEV EPSS" || done.SBOMs != 0 || m.Sent(npmFile) != 1 {
		t.Errorf("%+v after %d downloads", done, m.Sent(npmFile))
	}
	if got := f.feed("npm").SyncedAt; !got.Equal(f.DB.Now()) {
		t.Error("an unchanged feed was last synced at", got)
	}
	scatest.Write(t, m.Dir, npmFile, scatest.Zip(t, high))
	f.syncs(s, "npm")
	f.blocks("changed", "PROD-001", "")
	f.syncs(f.syncer(m.Dir), "") // the same content, in a folder
}

func TestLastModifiedIsUsedOnlyOnceItsSecondIsOver(t *testing.T) {
	f, m := start(t), newMirror(t)
	written := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	s := f.withPublishers(m)
	s.Ecosystems = []string{"npm"}
	for i, step := range []struct {
		served      time.Time
		conditional bool
	}{{written, false}, {written.Add(time.Second), false}, {written.Add(time.Hour), true}} {
		m.Handle(npmFile, func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("If-Modified-Since") != ""; got != step.conditional {
				t.Errorf("request %d is conditional: %v", i, got)
			}
			w.Header().Set("Date", step.served.Format(http.TimeFormat))
			http.ServeContent(w, r, "all.zip", written, strings.NewReader(string(scatest.Zip(t, critical))))
		})
		if done, err := s.Sync(f.As(Admin)); err != nil || len(done.Usable()) != 3 {
			t.Fatal(done, err)
		}
	}
}

func TestFeedOfAnEarlierFormatIsLoadedAgainUnasked(t *testing.T) {
	f, m := start(t), newMirror(t)
	s := f.withPublishers(m)
	s.Manual = true
	f.fetch(s, "npm")
	old := f.feed("npm")
	old.Format = sbom.AdvisoryFormat - 1
	if err := f.DB.Write(t.Context(), func(tx *store.Tx) error { return tx.UpdateFeed(old) }); err != nil {
		t.Fatal(err)
	}
	f.fetch(s, "npm")
	if now := f.feed("npm"); now.Load == old.Load || !now.IsCurrent() {
		t.Errorf("%+v", now)
	}
}

func TestEachFeedHasAnAddressOfItsOwn(t *testing.T) {
	f, public, mirror, own := start(t), newMirror(t), newMirror(t), newMirror(t)
	f.submit("PROD-001", oldLogger)
	s := f.withPublishers(public)
	s.From, s.OSV, s.EPSS = mirror.URL, own.URL, filepath.Join(own.Dir, epssFile)
	f.syncs(s, "npm KEV EPSS")
	if public.Requests() != "" || mirror.Requests() != kevFile || own.Requests() != npmFile {
		t.Errorf("%q, %q, %q", public.Requests(), mirror.Requests(), own.Requests())
	}
	s.KEV = own.URL + "/elsewhere.json"
	if done := f.syncs(s, ""); !strings.Contains(fmt.Sprint(done.Failed), "404 Not Found") {
		t.Error(done.Failed)
	}
}

func TestKEVComesFromItsSecondAddressIfTheFirstRefuses(t *testing.T) {
	f, m, second := start(t), newMirror(t), newMirror(t)
	m.Refuse(kevFile)
	s := f.withPublishers(m)
	s.Public.SecondKEV = second.URL + "/" + kevFile
	f.syncs(s, "KEV EPSS")
	second.Refuse(kevFile)
	if done := f.syncs(s, ""); len(done.Failed) != 1 || strings.Count(done.Failed[0].Cause, "403 Forbidden") != 2 {
		t.Error(done.Failed)
	}
}

func TestLaterFetchesGoWhereTheLastSyncWent(t *testing.T) {
	f, public, m := start(t), newMirror(t), newMirror(t)
	s := f.withPublishers(public)
	given := s
	given.Given = m.URL
	f.syncs(given, "KEV EPSS")
	f.fetch(s, "npm")

	given.Given = scatest.Feeds(t, nil, critical)
	f.syncs(given, "")
	synced := f.feed("npm").SyncedAt
	f.Advance(2 * rules.Day)
	f.fetch(s, "npm", "PyPI")
	if got := f.feed("npm").SyncedAt; !got.Equal(synced) {
		t.Error("a folder that nobody has updated counts as synced at", got)
	}
	scatest.Write(t, given.Given, pypiFile, scatest.Zip(t, scatest.In("PyPI", high)))
	f.fetch(s, "PyPI")
	if public.Requests() != "" || m.Sent(npmFile) != 1 || f.feed("PyPI").Records != 1 {
		t.Errorf("%q, %q", public.Requests(), m.Requests())
	}

	f.syncs(s, "PyPI")
	f.fetch(s, "Go")
	if public.Asked("Go/all.zip") != 1 {
		t.Error("after a sync from the public addresses:", public.Requests())
	}
}

func TestFirstSyncThatFailsStillKeepsFetchesOffThePublicAddresses(t *testing.T) {
	f, public := start(t), newMirror(t)
	s := f.withPublishers(public)
	given := s
	given.Given = filepath.Join(t.TempDir(), "unmounted")
	if _, err := given.Sync(f.As(Admin)); err == nil {
		t.Error("a missing folder was taken")
	}
	f.fetch(s, "npm")
	if got := public.Requests(); got != "" {
		t.Error(got)
	}
}

func TestMirrorWhosePasswordIsNotKeptIsLoadedWhole(t *testing.T) {
	f, m := start(t), newMirror(t)
	s := f.syncer("")
	s.Given = strings.Replace(m.URL, "://", "://me:sesame@", 1) + "?t=sesame"
	if done := f.syncs(s, "PyPI npm KEV EPSS"); len(done.Absent) > 0 {
		t.Error(done.Absent)
	}
	err := f.DB.Read(t.Context(), func(tx *store.Tx) error {
		from, err := tx.FeedSource()
		if from != m.URL {
			t.Error(from)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestListedEcosystemsAreTheOnlyOnesFetched(t *testing.T) {
	f, m := start(t), newMirror(t)
	s := f.withPublishers(m)
	s.Ecosystems = []string{"npm"}
	f.submit("PROD-001", oldPython)
	f.fetch(s, "PyPI")
	f.syncs(s, "npm")
	if m.Asked(pypiFile) != 0 {
		t.Error(m.Requests())
	}
	s.Ecosystems = nil
	f.fetch(s, "PyPI")
	f.blocks("once it is allowed", "PROD-001", one)
}

func TestSourceThatFailsIsAskedLessAndLess(t *testing.T) {
	f, m := start(t), newMirror(t)
	m.Refuse(npmFile)
	s := f.syncer(m.URL)
	f.submit("PROD-001", oldLogger)
	for range 720 {
		f.fetch(s, "npm", "Go")
		f.Advance(5 * time.Second)
	}
	if refused, absent := m.Asked(npmFile), m.Asked("Go/all.zip"); refused != 6 || absent != 6 || m.Asked(kevFile) != 1 {
		t.Errorf("in an hour, %d and %d requests", refused, absent)
	}
	m.Handle(npmFile, nil)
	f.Advance(time.Hour)
	f.fetch(s, "npm")
	f.blocks("once it works", "PROD-001", one)
}

func TestFetchAndSyncDoNotOvertakeEachOther(t *testing.T) {
	synctest.Test(t, testFetchAndSyncDoNotOvertakeEachOther)
}

func testFetchAndSyncDoNotOvertakeEachOther(t *testing.T) {
	f, m := synced(t), newMirror(t)
	f.submit("PROD-001", oldPython)
	second := make(chan error, 1)
	err := f.during(func(func()) {
		// The running sync holds PyPI, which its folder lacks, so the fetch must wait. Go is free.
		waiting, s := make(chan struct{}), f.syncer(m.URL)
		f.fetch(s, "Go")
		s.Progress = onStage("Waiting", waiting)
		go func() {
			_, err := s.Fetch(t.Context(), []string{"PyPI"})
			second <- err
		}()
		<-waiting
	})
	if err != nil || <-second != nil || m.Asked("Go/all.zip") != 1 || f.feed("npm").Records != 700 {
		t.Fatal(err, m.Requests())
	}
	f.blocks("the fetch that waited", "PROD-001", one)

	waiting, s := make(chan struct{}), f.syncer(m.URL)
	s.Progress = onStage("Waiting", waiting)
	m.Handle("Maven/all.zip", func(w http.ResponseWriter, _ *http.Request) {
		m.Handle("Maven/all.zip", nil)
		s.Ecosystems = []string{"Maven"}
		go func() {
			_, err := s.Sync(f.As(Admin))
			second <- err
		}()
		<-waiting
		_, _ = w.Write(scatest.Zip(t, scatest.In("Maven", critical)))
	})
	f.fetch(f.syncer(m.URL), "Maven")
	if err := <-second; err != nil || f.feed("Maven").Records != 1 {
		t.Error("a sync that began during a fetch:", err)
	}
}

// onStage gives a Progress that closes reached when a stage begins.
func onStage(prefix string, reached chan struct{}) func(string, int64, int64) {
	once := sync.OnceFunc(func() { close(reached) })
	return func(stage string, _, _ int64) {
		if strings.HasPrefix(stage, prefix) {
			once()
		}
	}
}

func TestOwnersHearNothingUntilEverySBOMIsMatched(t *testing.T) {
	f := start(t)
	f.submit("PROD-010", oldLogger)
	many := []string{oldLogger}
	for i := range 2000 {
		many = append(many, fmt.Sprint("pkg:npm/n", i, "@1.0.0"))
	}
	f.submit("PROD-001", many...) // the newer is matched first, and fills a step
	gather := func(batch string) (products int) {
		err := f.DB.Write(t.Context(), func(tx *store.Tx) error {
			if err := tx.Gather(rules.Team, batch); err != nil {
				return err
			}
			notices, err := tx.Batch(batch)
			products = len(notices)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		return products
	}
	gather("before")
	var batches []int
	s := f.syncer(scatest.Feeds(t, nil, critical))
	s.Progress = func(stage string, _, _ int64) {
		if stage == "Matching SBOMs" {
			batches = append(batches, gather(fmt.Sprint(len(batches))))
		}
	}
	f.fetch(s, "npm")
	if got := fmt.Sprint(batches); got != "[0 2 0]" {
		t.Error("products with news after each step:", got)
	}
	if got := f.alerts("PROD-001"); len(got) != 1 {
		t.Errorf("its history has %q", got)
	}
}
