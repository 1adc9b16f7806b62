package sca_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
	// plainEPSSFile is the name that [scatest.Feeds] writes.
	plainEPSSFile = "epss_scores-current.csv"

	oldPython = "pkg:pypi/logger@2.14.1"
)

// newMirror has the critical advisory for npm and for PyPI, and KEV and EPSS.
func newMirror(t *testing.T) *scatest.Mirror {
	t.Helper()
	dir := scatest.Feeds(t, nil, critical)
	scatest.Write(t, dir, pypiFile, scatest.Zip(t, scatest.In("PyPI", critical)))
	if err := os.Rename(filepath.Join(dir, plainEPSSFile), filepath.Join(dir, epssFile)); err != nil {
		t.Fatal(err)
	}
	return scatest.NewMirror(t, dir)
}

// withPublishers returns a Syncer whose public addresses are those of m.
func (f fixture) withPublishers(m *scatest.Mirror) sca.Syncer {
	s := f.syncer("")
	s.Public = sca.Addresses{OSV: m.URL, KEV: m.URL + "/" + kevFile, EPSS: m.URL + "/" + epssFile}
	return s
}

// checkSync runs a sync, and checks which feeds it has loaded.
func (f fixture) checkSync(s sca.Syncer, want string) sca.Synced {
	f.t.Helper()
	done := f.mustSync(s)
	if got := feedNames(done.Loaded); got != want {
		f.t.Fatalf("loaded %q, want %q: %+v", got, want, done)
	}
	return done
}

func (f fixture) fetch(s sca.Syncer, feeds ...string) {
	f.t.Helper()
	if _, err := s.Fetch(f.As(Member), feeds); err != nil {
		f.t.Fatal(err)
	}
}

func feedNames(feeds scan.Feeds) string {
	return strings.Join(tools.Convert(feeds, func(f store.Feed) string { return f.Name }), " ")
}

// feed returns a feed that must be in force.
func (f fixture) feed(name string) store.Feed {
	f.t.Helper()
	var feeds []store.Feed
	f.read(func(tx *store.Tx) (err error) {
		feeds, _, err = tx.Feeds()
		return err
	})
	i := slices.IndexFunc(feeds, func(feed store.Feed) bool { return feed.Name == name })
	if i < 0 {
		f.t.Fatalf("%s is not loaded", name)
	}
	return feeds[i]
}
