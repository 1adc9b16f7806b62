package sca_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestLastModifiedIsUsedOnlyOnceItsSecondIsOver(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	written := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	s := f.withPublishers(m)
	s.Ecosystems = []string{"npm"}
	archive := scatest.Zip(t, critical)

	steps := []struct {
		served      time.Time
		conditional bool
	}{
		{served: written},
		{served: written.Add(time.Second)},
		{served: written.Add(time.Hour), conditional: true},
	}
	for i, step := range steps {
		m.Handle(npmFile, func(w http.ResponseWriter, r *http.Request) {
			if got := r.Header.Get("If-Modified-Since") != ""; got != step.conditional {
				t.Errorf("request %d is conditional: %v", i, got)
			}
			w.Header().Set("Date", step.served.Format(http.TimeFormat))
			http.ServeContent(w, r, "all.zip", written, bytes.NewReader(archive))
		})
		done := f.mustSync(s)
		Same(t, "usable feeds", len(done.Usable()), 3)
	}
}

func TestEachFeedHasAnAddressOfItsOwn(t *testing.T) {
	t.Parallel()
	f := start(t)
	public := newMirror(t)
	mirror := newMirror(t)
	own := newMirror(t)
	f.submit("PROD-001", oldLogger)
	s := f.withPublishers(public)
	s.From = mirror.URL
	s.OSV = own.URL
	s.EPSS = filepath.Join(own.Dir, epssFile)
	f.checkSync(s, "npm KEV EPSS")
	Same(t, "requests to the public addresses", public.Requests(), "")
	Same(t, "requests to the mirror", mirror.Requests(), kevFile)
	Same(t, "requests to OSV's own address", own.Requests(), npmFile)

	s.KEV = own.URL + "/elsewhere.json"
	done := f.checkSync(s, "")
	if !strings.Contains(fmt.Sprint(done.Failed), "404 Not Found") {
		t.Error(done.Failed)
	}
}

func TestKEVComesFromItsSecondAddressIfTheFirstRefuses(t *testing.T) {
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	second := newMirror(t)
	m.Refuse(kevFile)
	s := f.withPublishers(m)
	s.Public.SecondKEV = second.URL + "/" + kevFile
	f.checkSync(s, "KEV EPSS")
	second.Refuse(kevFile)
	done := f.checkSync(s, "")
	if len(done.Failed) != 1 || strings.Count(done.Failed[0].Cause, "403 Forbidden") != 2 {
		t.Error(done.Failed)
	}
}

func TestLaterFetchesGoWhereTheLastSyncWent(t *testing.T) {
	t.Parallel()
	f := start(t)
	public := newMirror(t)
	m := newMirror(t)
	s := f.withPublishers(public)
	given := s
	given.Given = m.URL
	f.checkSync(given, "KEV EPSS")
	f.fetch(s, "npm")

	given.Given = scatest.Feeds(t, nil, critical)
	f.checkSync(given, "")
	synced := f.feed("npm").SyncedAt
	f.Advance(2 * rules.Day)
	f.fetch(s, "npm", "PyPI")
	if got := f.feed("npm").SyncedAt; !got.Equal(synced) {
		t.Error("a folder that nobody has updated counts as synced at", got)
	}
	scatest.Write(t, given.Given, pypiFile, scatest.Zip(t, scatest.In("PyPI", high)))
	f.fetch(s, "PyPI")
	Same(t, "requests to the public addresses", public.Requests(), "")
	Same(t, "downloads from the mirror", m.Sent(npmFile), 1)
	Same(t, "records from the folder", f.feed("PyPI").Records, 1)

	f.checkSync(s, "PyPI")
	f.fetch(s, "Go")
	if public.Asked("Go/all.zip") != 1 {
		t.Error("after a sync from the public addresses:", public.Requests())
	}
}

func TestFirstSyncThatFailsStillKeepsFetchesOffThePublicAddresses(t *testing.T) {
	t.Parallel()
	f := start(t)
	public := newMirror(t)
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
	t.Parallel()
	f := start(t)
	m := newMirror(t)
	s := f.syncer("")
	s.Given = strings.Replace(m.URL, "://", "://me:sesame@", 1) + "?t=sesame"
	done := f.checkSync(s, "PyPI npm KEV EPSS")
	if len(done.Absent) > 0 {
		t.Error(done.Absent)
	}

	var stored string
	f.read(func(tx *store.Tx) (err error) {
		stored, err = tx.FeedSource()
		return err
	})
	Same(t, "stored source", stored, m.URL)
}

func TestMirrorLearnsNothingAndItsTokensAreNeverShown(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.submit("PROD-001", oldLogger)
	dir := scatest.Feeds(t, nil, critical)
	files := http.StripPrefix("/sesame-path", http.FileServer(http.Dir(dir)))
	var fault atomic.Pointer[http.HandlerFunc]
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		hasTokens := password == "sesame" && r.FormValue("t") == "sesame"
		switch {
		case !hasTokens || strings.Contains(r.RequestURI, "logger"):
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
	done := f.mustSync(s)
	Same(t, "absent feeds", done.Absent, []string{"Go", sbom.EPSS})

	faults := map[string]http.HandlerFunc{
		"403 Forbidden": func(w http.ResponseWriter, r *http.Request) {
			http.Error(w, r.RequestURI, http.StatusForbidden)
		},
		"Location": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Location", "/%zz"+r.RequestURI)
			w.WriteHeader(http.StatusFound)
		},
		"cut short": func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Length", "100") },
	}
	for cause, handler := range faults {
		fault.Store(&handler)
		done := f.mustSync(s)
		if len(done.Failed) != 4 || !strings.Contains(done.Failed[1].Cause, cause) {
			t.Error(cause, done)
		}
		if said := fmt.Sprint(done, f.Audit()); strings.Contains(said, "sesame") {
			t.Error(said)
		}
		f.checkFindings(cause, "PROD-001", oneBlocking)
	}

	_, err := s.Sync(f.As(Reviewer))
	checkError(t, err, "Only admins")
}
