package bot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/slack-go/slack"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/record"
	"prodsec/tools/scan"
)

// A sharedFile is a file that someone gave the bot. In a shared channel, an event has only its id.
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

// pageModes are those of Slack's own documents, such as a canvas, which are read on a page.
var pageModes = []string{"quip", "canvas", "list", "post", "space", "docs"}

// link is the address of a file that has no content to download, such as a Google Doc. It is empty for any other.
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

func fileUnavailable() *tools.Refusal {
	return tools.BadArgument("file_id", "Slack would not let me read that file, so nothing was stored. "+
		"Send it again, or ask an admin to check that the app has the scope files:read.")
}

// attachFile adds a Slack file to a call of submit_evidence: its link if it is only that, and otherwise its content.
func (b *Bot) attachFile(ctx context.Context, request card.Request, fileID string) (card.Request, context.Context, error) {
	var info struct {
		File sharedFile `json:"file"`
	}
	err := b.outbox.raw.call(ctx, "files.info", url.Values{"file": {fileID}}, &info)
	if refused(err) {
		return request, ctx, fileUnavailable()
	}
	if err != nil {
		return request, ctx, fmt.Errorf("look up file: %w", err)
	}
	if address := info.File.link(); address != "" {
		return request.With("file_id", "").With("url", address), ctx, nil
	}
	var evidence evidence.Request
	_ = json.Unmarshal(request.Arguments, &evidence) // the gate will say what is wrong with them
	content, err := b.download(ctx, info.File, scan.MaxSize(evidence.Type))
	if err != nil {
		return request, ctx, err
	}
	ctx, attachmentID := tools.Attach(ctx, info.File.Name, content)
	return request.With("file_id", attachmentID), ctx, nil
}

// isScanned reports whether a request submits an SBOM or a VEX file, which takes far more memory than any other.
func isScanned(request card.Request) bool {
	var evidence evidence.Request
	_ = json.Unmarshal(request.Arguments, &evidence) // the gate will say what is wrong with them
	return evidence.Type == rules.SBOMType || evidence.Type == rules.VEXType
}

// download fetches a file's content. What Slack will not hand over is a refusal.
func (b *Bot) download(ctx context.Context, info sharedFile, limit int) ([]byte, error) {
	if info.Size > limit {
		return nil, tools.FileTooLarge(limit)
	}
	// Slack's sign-in page comes with status 200. It is told from the file by its length and its kind.
	buffer := &boundedBuffer{room: info.Size}
	buffer.held.Grow(max(info.Size, 0)) // or it would double its way up
	err := b.files.GetFileContext(ctx, cmp.Or(info.DownloadURL, info.URL), buffer)
	content := buffer.held.Bytes()
	page := strings.HasPrefix(http.DetectContentType(content), "text/html") && !strings.HasPrefix(info.Mimetype, "text/")
	if refused(err) || errors.Is(err, errLonger) || err == nil && (len(content) != info.Size || page) {
		return nil, fileUnavailable()
	}
	return content, err
}

var errLonger = errors.New("the download is longer than the file")

type boundedBuffer struct {
	held bytes.Buffer
	room int
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.held.Len()+len(p) > b.room {
		return 0, errLonger
	}
	return b.held.Write(p)
}

// sendFile gives the file that an errand's call returns, in a direct message.
func (b *Bot) sendFile(ctx context.Context, id string, e errand) error {
	request := e.Intent.Calls[0]
	file, err := tools.Value[tools.Download](b.Gate.Call(ctx, card.NewRequest(request.Tool, request.Arguments)))
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		e.On.To.Replace = false
		return b.show(ctx, id, e.On, b.sorry(refusal)...)
	}
	return orLater(b.upload(ctx, file))
}

// upload sends a file to the caller in ctx, and to nobody else.
func (b *Bot) upload(ctx context.Context, file tools.Download) error {
	to, err := b.outbox.route(ctx, address{Asker: tools.CallerFrom(ctx).SlackID}, 1)
	if err == nil {
		_, err = b.files.UploadFileContext(ctx, slack.UploadFileParameters{
			Channel: to.Channel, Filename: file.Name, FileSize: len(file.Content), Reader: bytes.NewReader(file.Content),
		})
	}
	return err
}

var bundleRequest = regexp.MustCompile(`(?i)^(?:please )?(?:(?:send|give|get|export) (?:me )?)?(?:the |an? )?(?:audit |evidence )?(?:bundle|export|audit report) (?:for |of )?(.+?)[?.!]?$`)

func (b *Bot) sendBundle(ctx context.Context, assessment string) ([]card.Card, error) {
	file, err := tools.Value[tools.Download](b.Gate.Call(ctx, card.NewRequest("export_assessment", record.BundleRequest{AssessmentID: assessment})))
	if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
		return b.sorry(tools.Refuse(refusal.Code, "%v", refusal)), nil // a choice's button could not send a file
	}
	return []card.Card{card.Notice(card.Done, "I have sent you "+file.Name+" in a direct message.")}, b.upload(ctx, file)
}
