package sca_test

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestSyncLoadsWhatSBOMsUseAndSkipsWhatHasNotChanged(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	s := f.withPublishers(m)
	f.checkSync(s, "KEV EPSS")
	f.submit("PROD-001", oldLogger)
	f.checkSync(s, "npm")
	if got := m.Requests(); got != epssFile+" "+kevFile+" "+npmFile {
		t.Error("asked for", got)
	}
	f.fetch(s, "PyPI")
	f.Advance(time.Hour)
	done := f.checkSync(s, "")
	if feedNames(done.Unchanged) != "PyPI npm KEV EPSS" || done.SBOMs != 0 || m.Sent(npmFile) != 1 {
		t.Errorf("%+v after %d downloads", done, m.Sent(npmFile))
	}
	if got := f.feed("npm").SyncedAt; !got.Equal(f.DB.Now()) {
		t.Error("an unchanged feed was last synced at", got)
	}
	scatest.Write(t, m.Dir, npmFile, scatest.Zip(t, high))
	f.checkSync(s, "npm")
	f.checkFindings("changed", "PROD-001", "")
	f.checkSync(f.syncer(m.Dir), "") // the same content, in a folder
}

func TestFeedOfAnEarlierFormatIsLoadedAgainUnasked(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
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

func TestListedEcosystemsAreTheOnlyOnesFetched(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	s := f.withPublishers(m)
	s.Ecosystems = []string{"npm"}
	f.submit("PROD-001", oldPython)
	f.fetch(s, "PyPI")
	f.checkSync(s, "npm")
	if m.Asked(pypiFile) != 0 {
		t.Error(m.Requests())
	}
	s.Ecosystems = nil
	f.fetch(s, "PyPI")
	f.checkFindings("once it is allowed", "PROD-001", oneBlocking)
}

func TestSourceThatFailsIsAskedLessAndLess(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	m.Refuse(npmFile)
	s := f.syncer(m.URL)
	f.submit("PROD-001", oldLogger)
	for range 720 {
		f.fetch(s, "npm", "Go")
		f.Advance(5 * time.Second)
	}
	Same(t, "requests in an hour for a refused feed", m.Asked(npmFile), 6)
	Same(t, "for an absent feed", m.Asked("Go/all.zip"), 6)
	Same(t, "for a feed that works", m.Asked(kevFile), 1)

	m.Handle(npmFile, nil)
	f.Advance(time.Hour)
	f.fetch(s, "npm")
	f.checkFindings("once it works", "PROD-001", oneBlocking)
}

func TestFetchAndSyncDoNotOvertakeEachOther(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFetchAndSyncDoNotOvertakeEachOther)
}

func testFetchAndSyncDoNotOvertakeEachOther(t *testing.T) {
	f := synced(t)
	m := newMirror(t)
	f.submit("PROD-001", oldPython)
	second := make(chan error, 1)
	err := f.duringSync(func(func()) {
		// The running sync holds PyPI, which its folder lacks, so the fetch must wait. Go is free.
		waiting := make(chan struct{})
		s := f.syncer(m.URL)
		f.fetch(s, "Go")
		s.Progress = onStage("Waiting", waiting)
		go func() {
			_, err := s.Fetch(t.Context(), []string{"PyPI"})
			second <- err
		}()
		<-waiting
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := <-second; err != nil {
		t.Fatal("a fetch that began during a sync:", err)
	}
	Same(t, "requests for the free feed", m.Asked("Go/all.zip"), 1)
	Same(t, "records that the sync loaded", f.feed("npm").Records, 700)
	f.checkFindings("the fetch that waited", "PROD-001", oneBlocking)

	waiting := make(chan struct{})
	s := f.syncer(m.URL)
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
	if err := <-second; err != nil {
		t.Error("a sync that began during a fetch:", err)
	}
	Same(t, "records that the fetch loaded", f.feed("Maven").Records, 1)
}

func TestASyncStopsWaitingWhenItIsCancelled(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.Do(Admin, "begin_sync", `{"feeds": ["npm"]}`)
	ctx, cancel := context.WithCancel(f.As(Admin))
	defer cancel()
	s := f.syncer(scatest.Feeds(t, nil, critical))
	s.Progress = func(string, int64, int64) { cancel() }

	_, err := s.Sync(ctx)
	if !errors.Is(err, context.Canceled) || errors.Is(err, store.ErrFeedLeased) {
		t.Errorf("got %v, want only the cancellation", err)
	}
}

// onStage returns a Progress that closes reached when a stage begins.
func onStage(prefix string, reached chan struct{}) func(string, int64, int64) {
	once := sync.OnceFunc(func() { close(reached) })
	return func(stage string, _, _ int64) {
		if strings.HasPrefix(stage, prefix) {
			once()
		}
	}
}
