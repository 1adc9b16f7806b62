package bot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"prodsec/tools"
)

// A sharedFile is a file that someone gave the bot. In a shared channel, an event has only its id.
// It is stored with its question, so its JSON must not change.
type sharedFile struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Mode        string `json:"mode,omitempty"`
	Mimetype    string `json:"mimetype,omitempty"`
	Size        int    `json:"size,omitempty"`
	IsExternal  bool   `json:"is_external,omitempty"`
	ExternalURL string `json:"external_url,omitempty"`
	URL         string `json:"url_private,omitempty"`
	DownloadURL string `json:"url_private_download,omitempty"`
	Permalink   string `json:"permalink,omitempty"`
}

// pageModes are the modes of Slack's own documents, such as a canvas. People read those on a web page.
var pageModes = []string{"quip", "canvas", "list", "post", "space", "docs"}

// link returns the address of a file that has no content to download, such as a Google Doc. It is "" for other files.
func (f sharedFile) link() string {
	switch {
	case f.IsExternal || f.Mode == "external":
		return cmp.Or(f.ExternalURL, f.URL, f.Permalink)
	case slices.Contains(pageModes, f.Mode):
		return f.Permalink
	default:
		return ""
	}
}

// matches reports whether content can be the file's. Without access, Slack sends its sign-in page with status 200,
// so only the length and the type show the difference.
func (f sharedFile) matches(content []byte) bool {
	isWebPage := strings.HasPrefix(http.DetectContentType(content), "text/html")
	mayBeWebPage := strings.HasPrefix(f.Mimetype, "text/")
	return len(content) == f.Size && (!isWebPage || mayBeWebPage)
}

func fileUnavailable() *tools.Refusal {
	return tools.BadArgument("file_id", "Slack would not let me read that file, so nothing was stored. "+
		"Send it again, or ask an admin to check that the app has the scope files:read.")
}

// fileInfo describes a file. It returns a refusal if Slack will not show it.
func (b *Bot) fileInfo(ctx context.Context, fileID string) (sharedFile, error) {
	var info struct {
		File sharedFile `json:"file"`
	}
	err := b.raw.call(ctx, "files.info", url.Values{"file": {fileID}}, &info)
	if slackRefused(err) {
		return sharedFile{}, fileUnavailable()
	}
	if err != nil {
		return sharedFile{}, fmt.Errorf("look up file: %w", err)
	}
	return info.File, nil
}

// download returns a file's content. It returns a refusal if the file is too large, or if Slack will not send it.
func (b *Bot) download(ctx context.Context, file sharedFile, maxSize int) ([]byte, error) {
	if file.Size > maxSize {
		return nil, tools.FileTooLarge(maxSize)
	}
	destination := &limitedBuffer{buffer: tools.NewFileBuffer(file.Size), limit: file.Size}

	err := b.fileAPI.GetFileContext(ctx, cmp.Or(file.DownloadURL, file.URL), destination)
	if slackRefused(err) || errors.Is(err, errTooLong) {
		return nil, fileUnavailable()
	}
	if err != nil {
		return nil, fmt.Errorf("download file: %w", err)
	}

	content := destination.buffer.Bytes()
	if !file.matches(content) {
		return nil, fileUnavailable()
	}
	return content, nil
}

var errTooLong = errors.New("the download is longer than the file")

// A limitedBuffer fails with [errTooLong] instead of growing past its limit.
type limitedBuffer struct {
	buffer *bytes.Buffer
	limit  int
}

func (b *limitedBuffer) Write(p []byte) (int, error) {
	if b.buffer.Len()+len(p) > b.limit {
		return 0, errTooLong
	}
	return b.buffer.Write(p)
}
