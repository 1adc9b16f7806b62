package sca

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"prodsec/rules/sbom"
)

// The public addresses, and the names that a folder or a mirror gives the same files.
const (
	osvAddress  = "https://storage.googleapis.com/osv-vulnerabilities"
	kevAddress  = "https://www.cisa.gov/sites/default/files/feeds"
	epssAddress = "https://epss.empiricalsecurity.com"

	osvFile  = "all.zip"
	kevFile  = "known_exploited_vulnerabilities.json"
	epssFile = "epss_scores-current.csv.gz"

	maxDownload  = 8 << 30
	downloadTime = time.Hour
)

// A source is the files of one feed, as paths or as one address.
type source struct {
	feed      string
	locations []string
	// optional marks an address on a mirror, which need not have every feed.
	optional bool
}

func isAddress(location string) bool { return strings.Contains(location, "://") }

// sources lists where each feed is: in a folder, on a mirror or, with no from, at its public address.
func sources(from string, ecosystems []string) ([]source, error) {
	if from != "" && !isAddress(from) {
		return inFolder(from, ecosystems)
	}
	osv, kev, epss := osvAddress, kevAddress, epssAddress
	if from != "" {
		if u, err := url.Parse(from); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
			return nil, errors.New("a mirror's address must begin with https:// or http://")
		}
		osv, kev, epss = from, from, from
	}
	var all []source
	add := func(feed, base string, names ...string) {
		address, _ := url.JoinPath(base, names...) // the base has been parsed
		all = append(all, source{feed, []string{address}, from != ""})
	}
	for _, name := range ecosystems {
		add(name, osv, name, osvFile)
	}
	add(sbom.KEV, kev, kevFile)
	add(sbom.EPSS, epss, epssFile)
	return all, nil
}

// inFolder looks in the folder and one level below, so that osv/Go/all.zip is found as well as Go/all.zip.
func inFolder(dir string, ecosystems []string) (all []source, err error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	find := func(feed string, patterns ...string) {
		s := source{feed: feed}
		for _, pattern := range patterns {
			for _, within := range []string{".", "*"} {
				names, _ := fs.Glob(os.DirFS(dir), path.Join(within, pattern)) // the patterns are well formed
				for _, name := range names {
					s.locations = append(s.locations, filepath.Join(dir, name))
				}
			}
		}
		slices.Sort(s.locations) // of dated files, the newest is read last and stands
		all = append(all, s)
	}
	for _, name := range ecosystems {
		find(name, path.Join(name, osvFile))
	}
	find(sbom.KEV, kevFile)
	for _, s := range all {
		if len(s.locations) > 1 {
			return nil, fmt.Errorf("%s is there twice, as %s; name the folder that has the one to use", s.feed, strings.Join(s.locations, " and "))
		}
	}
	find(sbom.EPSS, "epss*.csv", "epss*.csv.gz")
	return all, nil
}

// errAbsent means that a mirror does not have a file.
var errAbsent = errors.New("the server does not have it")

// download puts a file on disk, since a zip file's index is at its end. The caller closes and removes it.
func download(ctx context.Context, address string, progress func(done, total int64)) (file *os.File, err error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err // the address may hold a token
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, errAbsent
	default:
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	if file, err = os.CreateTemp("", "prodsec-feed-"); err != nil {
		return nil, err
	}
	counted := &countingReader{Reader: http.MaxBytesReader(nil, response.Body, maxDownload), total: response.ContentLength, progress: progress}
	if _, err := io.Copy(file, counted); err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

type countingReader struct {
	io.Reader
	done, total int64
	progress    func(done, total int64)
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.done += int64(n)
	r.progress(r.done, r.total)
	return n, err
}

// shown is a location without any password or token in it.
func shown(location string) string {
	u, err := url.Parse(location)
	if !isAddress(location) {
		return location
	} else if err != nil {
		return "a mirror"
	}
	return u.Scheme + "://" + u.Host + u.Path
}
