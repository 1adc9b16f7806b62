package sca

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"prodsec/store"
)

const (
	maxDownload  = 8 << 30
	downloadTime = time.Hour
	// stallTime is how long a server may send nothing.
	stallTime = 30 * time.Second
)

var errStalled = fmt.Errorf("the server sent nothing for %s", stallTime)

// fetched is a feed's files, open. There are none if a server has said that the feed is unchanged.
type fetched struct {
	files  []*os.File
	origin store.Origin
	// temporary is the path of a download that is still to be removed.
	temporary string
}

func (f fetched) close() {
	for _, file := range f.files {
		_ = file.Close() // all that was wanted of it has been read
	}
	if f.temporary != "" {
		_ = os.Remove(f.temporary)
	}
}

// fetch opens or downloads a feed. loaded is where the rows in force came from. The caller closes the result.
func (from source) fetch(
	ctx context.Context, client *http.Client, loaded store.Origin, progress func(done, total int64),
) (fetched, error) {
	if from.err != nil {
		return fetched{}, from.err
	}
	if from.address == "" {
		return open(from.files)
	}
	got, err := from.download(ctx, client, loaded, progress)
	if err == nil {
		return got, nil
	}
	return got, fmt.Errorf("%s: %w", from.label, err)
}

func open(paths []string) (got fetched, err error) {
	hash := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			return got, err
		}
		got.files = append(got.files, file)
		if _, err := io.Copy(hash, file); err != nil {
			return got, err
		}
	}
	got.origin.Digest = hex.EncodeToString(hash.Sum(nil))
	return got, nil
}

// download puts a file on disk, since a zip file's index is at its end. No error quotes the address or the server.
func (from source) download(
	ctx context.Context, client *http.Client, loaded store.Origin, progress func(done, total int64),
) (fetched, error) {
	ctx, stop := context.WithTimeoutCause(ctx, downloadTime, errors.New("it took over an hour"))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTime, func() { cancel(errStalled) })
	defer stall.Stop()

	response, err := from.request(ctx, client, loaded)
	if err != nil {
		return fetched{}, networkFault(ctx, err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && loaded.Address == shortDigest(from.address):
		return fetched{origin: loaded}, nil
	case code == http.StatusNotFound && from.mirror:
		return fetched{}, absence("the server does not have it")
	case code != http.StatusOK:
		return fetched{}, fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}

	file, err := os.CreateTemp("", "prodsec-feed-")
	if err != nil {
		return fetched{}, err
	}
	got := fetched{files: []*os.File{file}, origin: originOf(from.address, response.Header)}
	// Where an open file can be removed, a process that is killed leaves nothing behind.
	if err := os.Remove(file.Name()); err != nil {
		got.temporary = file.Name()
	}
	body := &countingReader{Reader: http.MaxBytesReader(nil, response.Body, maxDownload), total: response.ContentLength}
	body.progress = func(done, total int64) {
		stall.Reset(stallTime)
		progress(done, total)
	}
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(file, hash), body); err != nil {
		return got, fmt.Errorf("it was cut short: %w", networkFault(ctx, err))
	}
	got.origin.Digest = hex.EncodeToString(hash.Sum(nil))
	return got, nil
}

func (from source) request(ctx context.Context, client *http.Client, loaded store.Origin) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "prodsec")
	switch {
	case loaded.Address != shortDigest(from.address):
	case loaded.ETag != "":
		request.Header.Set("If-None-Match", loaded.ETag)
	case loaded.LastModified != "":
		request.Header.Set("If-Modified-Since", loaded.LastModified)
	}
	return client.Do(request)
}

func originOf(address string, header http.Header) store.Origin {
	origin := store.Origin{Address: shortDigest(address), ETag: header.Get("ETag")}
	// A file that is served in the second in which it was written may change again under the same date.
	modified, modifiedErr := http.ParseTime(header.Get("Last-Modified"))
	served, servedErr := http.ParseTime(header.Get("Date"))
	if modifiedErr == nil && servedErr == nil && served.After(modified) {
		origin.LastModified = header.Get("Last-Modified")
	}
	return origin
}

// networkFault gives the cause of a failed request, less any address or answer that it quotes.
func networkFault(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Err
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	unquoted, _, _ := strings.Cut(err.Error(), ` "`)
	return errors.New(unquoted)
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
