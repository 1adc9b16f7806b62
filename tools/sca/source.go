package sca

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"prodsec/rules/sbom"
)

// The names that a folder or a mirror gives the files.
const (
	osvFile  = "all.zip"
	kevFile  = "known_exploited_vulnerabilities.json"
	epssFile = "epss_scores-current.csv.gz"
)

// Addresses are where feeds are fetched when the settings name no source. The zero value fetches none.
type Addresses struct {
	// OSV has ECOSYSTEM/all.zip below it. KEV and EPSS are the addresses of files.
	OSV, KEV, EPSS string
	// SecondKEV is tried if KEV cannot be fetched.
	SecondKEV string
}

// Publishers are the publishers' own addresses. CISA's site refuses many servers, and CISA keeps a copy on GitHub.
var Publishers = Addresses{
	OSV:       "https://storage.googleapis.com/osv-vulnerabilities",
	KEV:       "https://www.cisa.gov/sites/default/files/feeds/" + kevFile,
	SecondKEV: "https://raw.githubusercontent.com/cisagov/kev-data/main/" + kevFile,
	EPSS:      "https://epss.empiricalsecurity.com/" + epssFile,
}

// An absentError is returned when a source works, but does not have a feed.
type absentError string

func (e absentError) Error() string { return string(e) }

func isAbsent(err error) bool { return errors.As(err, new(absentError)) }

// A source says where one feed is: in files, or at an address.
type source struct {
	feed  string
	files []string
	// address may hold a token, and must not be shown.
	address string
	// label is what may be shown of the address or the files.
	label string
	// fallback is tried if address fails.
	fallback *source
	// mirror marks an address that need not have the feed.
	mirror bool
	// optional marks a feed that nothing needs yet. If it is absent, that is not reported.
	optional bool
	// unattended marks files that were given to one sync, and that nobody has promised to keep up to date.
	unattended bool
	// err, if set, says why there is nothing to read.
	err error
}

// sourceOf says where a feed is. remembered is the folder or mirror that an earlier sync was given, or "".
func (s Syncer) sourceOf(feed, remembered string) source {
	configured := Addresses{OSV: s.OSV, KEV: s.KEV, EPSS: s.EPSS}.of(feed)
	switch {
	case s.Given != "":
		return underBase(s.Given, feed)
	case configured != "":
		return atLocation(configured, feed)
	case s.From != "":
		return underBase(s.From, feed)
	case remembered != "":
		return rememberedSource(remembered, feed)
	default:
		return s.Public.source(feed)
	}
}

func rememberedSource(base, feed string) source {
	from := underBase(base, feed)
	from.unattended = !isAddress(base)
	if errors.Is(from.err, fs.ErrNotExist) {
		from.err = absentError("the last sync was from " + base + ", which is no longer there")
	}
	return from
}

func (a Addresses) of(feed string) string {
	switch feed {
	case sbom.KEV:
		return a.KEV
	case sbom.EPSS:
		return a.EPSS
	default:
		return a.OSV
	}
}

func (a Addresses) source(feed string) source {
	address := a.of(feed)
	if address == "" {
		return source{feed: feed, err: absentError("it has no address")}
	}
	from := atLocation(address, feed)
	if feed == sbom.KEV && a.SecondKEV != "" {
		from.fallback = new(atLocation(a.SecondKEV, feed))
	}
	return from
}

// fileOf is a feed's path within a folder or a mirror.
func fileOf(feed string) string {
	switch feed {
	case sbom.KEV:
		return kevFile
	case sbom.EPSS:
		return epssFile
	}
	return path.Join(feed, osvFile)
}

// underBase finds a feed in a folder or on a mirror, which need not have it.
func underBase(base, feed string) source {
	if !isAddress(base) {
		return inFolder(base, feed)
	}
	from := atAddress(base, feed, fileOf(feed))
	from.mirror = true
	return from
}

// atLocation finds a feed at a location that is meant for it: OSV's base, or the file itself.
func atLocation(location, feed string) source {
	switch {
	case isAddress(location) && isOSV(feed):
		return atAddress(location, feed, fileOf(feed))
	case isAddress(location):
		return atAddress(location, feed, "")
	case isOSV(feed):
		return inFolder(location, feed)
	}
	return source{feed: feed, files: []string{location}, label: location}
}

func atAddress(base, feed, file string) source {
	u, err := parseAddress(base)
	if err != nil {
		return source{feed: feed, err: err}
	}
	from := source{feed: feed, address: base, label: redactLocation(base)}
	if file != "" {
		from.address = u.JoinPath(file).String()
		from.label += "/" + file
	}
	return from
}

// inFolder finds a feed's files in a folder.
func inFolder(dir, feed string) source {
	if _, err := os.ReadDir(dir); err != nil {
		return source{feed: feed, err: err}
	}

	files := findFiles(dir, feed)
	from := source{feed: feed, files: files, label: strings.Join(files, " and ")}
	switch {
	case len(files) == 0:
		from.err = absentError(dir + " has no " + fileOf(feed))
	case len(files) > 1 && feed != sbom.EPSS:
		from.err = fmt.Errorf("it is there twice, as %s; name the folder that has the one to use", from.label)
	}
	return from
}

// findFiles looks in the folder and one level below, so that it finds osv/Go/all.zip as well as Go/all.zip.
func findFiles(dir, feed string) []string {
	globs := []string{fileOf(feed)}
	if feed == sbom.EPSS {
		globs = []string{"epss*.csv", "epss*.csv.gz"}
	}

	var files []string
	for _, glob := range globs {
		for _, level := range []string{".", "*"} {
			names, _ := fs.Glob(os.DirFS(dir), path.Join(level, glob)) // only a malformed pattern fails
			for _, name := range names {
				files = append(files, filepath.Join(dir, name))
			}
		}
	}
	slices.Sort(files) // of files with a date in their names, the newest is read last, so its scores win
	return files
}

// fingerprint changes when the feed's location changes, or when its files are replaced.
func (from source) fingerprint() string {
	text := fmt.Sprint(from.address, from.files, from.err)
	for _, name := range from.files {
		if info, err := os.Stat(name); err == nil {
			text += fmt.Sprint(" ", info.Size(), " ", info.ModTime().UnixNano())
		}
	}
	return shortDigest(text)
}

func shortDigest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:6])
}
