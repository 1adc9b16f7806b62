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

	"github.com/dustin/go-humanize"

	"prodsec/store"
)

const (
	maxDownload  = 8 * humanize.GiByte
	downloadTime = time.Hour
	// stallTime is how long a server may send nothing.
	stallTime = 30 * time.Second
)

var errStalled = fmt.Errorf("the server sent nothing for %s", stallTime)

// A feedContent is a feed's open files. There are none if a server has said that the feed is unchanged.
type feedContent struct {
	files  []*os.File
	origin store.Origin
	// temporary is the path of a download that must still be removed.
	temporary string
}

func (c feedContent) close() {
	for _, file := range c.files {
		_ = file.Close() // nothing more is needed from it
	}
	if c.temporary != "" {
		_ = os.Remove(c.temporary)
	}
}

// open opens or downloads a feed. loaded says where the rows in force came from. The caller must close the result.
func (from source) open(
	ctx context.Context, client *http.Client, loaded store.Origin, progress progressFunc,
) (feedContent, error) {
	if from.err != nil {
		return feedContent{}, from.err
	}
	if from.address == "" {
		return openFiles(from.files)
	}
	content, err := from.download(ctx, client, loaded, progress)
	if err != nil {
		return feedContent{}, fmt.Errorf("%s: %w", from.label, err)
	}
	return content, nil
}

func openFiles(paths []string) (feedContent, error) {
	var content feedContent
	hash := sha256.New()
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			content.close()
			return feedContent{}, err
		}
		content.files = append(content.files, file)
		if _, err := io.Copy(hash, file); err != nil {
			content.close()
			return feedContent{}, err
		}
	}
	content.origin.Digest = hex.EncodeToString(hash.Sum(nil))
	return content, nil
}

// download puts a file on disk, because a zip file's index is at its end.
// No error quotes the address or the server's answer.
func (from source) download(
	ctx context.Context, client *http.Client, loaded store.Origin, progress progressFunc,
) (feedContent, error) {
	ctx, stop := context.WithTimeoutCause(ctx, downloadTime, errors.New("it took over an hour"))
	defer stop()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallTime, func() { cancel(errStalled) })
	defer stall.Stop()

	response, err := from.request(ctx, client, loaded)
	if err != nil {
		return feedContent{}, networkFault(ctx, err)
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusNotModified && loaded.Address == shortDigest(from.address):
		return feedContent{origin: loaded}, nil
	case code == http.StatusNotFound && from.mirror:
		return feedContent{}, absentError("the server does not have it")
	case code != http.StatusOK:
		return feedContent{}, fmt.Errorf("the server answered %d %s", code, http.StatusText(code))
	}

	body := &countingReader{
		Reader: http.MaxBytesReader(nil, response.Body, maxDownload),
		total:  response.ContentLength,
		progress: func(done, total int64) {
			stall.Reset(stallTime)
			progress(done, total)
		},
	}
	return saveBody(ctx, body, originOf(from.address, response.Header))
}

// saveBody copies a response's body to a temporary file.
func saveBody(ctx context.Context, body io.Reader, origin store.Origin) (feedContent, error) {
	file, err := os.CreateTemp("", "prodsec-feed-")
	if err != nil {
		return feedContent{}, err
	}
	content := feedContent{files: []*os.File{file}, origin: origin}
	// Where an open file can be removed, a process that is killed leaves nothing behind.
	if err := os.Remove(file.Name()); err != nil {
		content.temporary = file.Name()
	}

	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(file, hash), body); err != nil {
		content.close()
		return feedContent{}, fmt.Errorf("it was cut short: %w", networkFault(ctx, err))
	}
	content.origin.Digest = hex.EncodeToString(hash.Sum(nil))
	return content, nil
}

// request asks for the feed. If the rows in force came from the same address, it asks only for a newer file.
func (from source) request(ctx context.Context, client *http.Client, loaded store.Origin) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, from.address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "prodsec")

	isSameAddress := loaded.Address == shortDigest(from.address)
	switch {
	case isSameAddress && loaded.ETag != "":
		request.Header.Set("If-None-Match", loaded.ETag)
	case isSameAddress && loaded.LastModified != "":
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

// networkFault returns the cause of a failed request, without any address or answer that it quotes.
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

// A countingReader reports its progress after each read.
type countingReader struct {
	io.Reader
	done, total int64
	progress    progressFunc
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.done += int64(n)
	r.progress(r.done, r.total)
	return n, err
}
